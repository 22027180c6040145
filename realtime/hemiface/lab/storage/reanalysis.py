"""Analysing a session again. The new result is stored beside the old ones."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from math import nan
from typing import TYPE_CHECKING, Literal

import numpy as np

from hemiface.errors import HemifaceError, printable
from hemiface.face.analysis.analyzer import Analyzer
from hemiface.face.analysis.result import Settings, scene_of
from hemiface.face.measures.values import Measures
from hemiface.offers import offered
from hemiface.store import columns
from hemiface.store.columns import Analysis, AnalysisRows
from hemiface.store.database import NEXT_ANALYSIS
from hemiface.store.metadata import this_software
from hemiface.store.part import Part
from hemiface.store.replay import REST, replay_part, source_origin_s
from hemiface.store.session import Progress, Session
from hemiface.tracking.landmarks import NAMES, completed

if TYPE_CHECKING:
    from hemiface.face.analysis.core import Core

BATCH = 600  # frames to a transaction


def reanalyse(
    session: Session,
    settings: Settings | None = None,
    *,
    from_points: bool = False,
    cpu: bool = False,
    progress: Progress = lambda share: None,
) -> Session:
    """Tracks the pictures afresh or, where there are none, starts from the stored points."""
    settings = settings or session.analysis.settings
    parts, total = session.parts, len(session)
    filmed = [part for part in parts if part.metadata.video and not from_points]
    core = None
    if filmed:
        from hemiface.face.analysis.core import Core

        if fault := session.video_fault():
            raise HemifaceError(fault)
        core = Core(settings, "cpu" if cpu else "auto")
    for part in parts:
        if part not in filmed:
            _check_points(part)
    session.check()

    # The number comes from the existing tables, so that it clashes with neither a killed attempt
    # nor a running one.
    least = max(part.database.rows(NEXT_ANALYSIS)[0][0] for part in parts)
    number, begun = 0, []
    try:
        for part, place in parts.items():
            with part.database.writing() as connection:
                number = number or max(least, connection.execute(NEXT_ANALYSIS).fetchone()[0])
                columns.create_tables(connection, number)
            begun.append(part)
            for frame in _analyse(part, number, settings, core if part in filmed else None):
                progress((place.frames + frame) / total)
        for part in reversed(begun):  # readers see it only once the first part has it
            made_from: Literal["video", "points"] = "video" if part in filmed else "points"
            made = Analysis(
                number, datetime.now().astimezone(), made_from, this_software(), settings
            )
            with part.database.writing() as connection:
                columns.declare(connection, made)
    except BaseException:
        for part in begun:
            _forget(part, number)
        raise
    return Session(session.folder, number)


def _analyse(part: Part, number: int, settings: Settings, core: "Core | None") -> Iterator[int]:
    """Gives each frame's number once it is done. Every part starts afresh, as its run did."""
    about, rows = part.metadata, AnalysisRows(number)
    at_bed = about.kind == "bedside"
    taken_at = None if about.undated or at_bed else about.started_at
    conclude = offered("conclude_for")(about.patient, taken_at)
    analyzer = Analyzer(settings, rest=part.get(REST, Measures), conclude=conclude)
    if core:
        core.reset()
        core.scene, core.tracker.mirrored = scene_of(about.source, at_bed), about.mirrored
        core.analyzer = analyzer
    rows.origin_s = source_origin_s(part)
    for stored, face, result in replay_part(part, analyzer, core):
        rows.add(stored.frame, face, result)
        for event in result.events:
            rows.add_event(event)
        if stored.frame % BATCH == BATCH - 1:
            with part.database.writing() as connection:
                rows.insert(connection)
        yield stored.frame
    for event in analyzer.finish():
        rows.add_event(event)
    with part.database.writing() as connection:
        rows.insert(connection)


def _forget(part: Part, number: int) -> None:
    with suppress(HemifaceError), part.database.writing() as connection:
        for table in ("measures", "points"):
            connection.execute(f"DROP TABLE {table}_{number}")
        for table in ("events", "grades", "analyses"):
            connection.execute(f"DELETE FROM {table} WHERE analysis = ?", (number,))


def _check_points(part: Part) -> None:
    lacking = np.array([0 if name in part.analysis.points else nan for name in NAMES], np.float32)
    if np.isnan(completed(lacking)).any():
        raise HemifaceError(
            f"{printable(part.folder)} lacks points that this version measures from: "
            "analyse its video again if it has one, or keep its present analysis."
        )
