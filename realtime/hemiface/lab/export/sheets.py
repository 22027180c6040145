"""An export's tables and what their columns mean. Frames are written a block at a time, so that
any length of session fits in memory."""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from math import nan
from pathlib import Path

from msgspec.structs import astuple, replace

from hemiface.face.columns import (
    CAPTURED_AT,
    FRAME,
    FRAME_COLUMNS,
    POINT_COLUMNS,
    SOURCE,
    TIME,
    described,
)
from hemiface.face.measures.motion import motion
from hemiface.face.measures.row import MEASURES, to_row
from hemiface.face.measures.values import Measures
from hemiface.lab.export.episodes import Episode, Names, corrections
from hemiface.lab.storage.correcting import with_moved_points
from hemiface.private_files import legible_json, open_private
from hemiface.store.ratings import Correction
from hemiface.store.session import Session
from hemiface.store.tables import Block, Table, cell, frame_lines, point_lines, quoted
from hemiface.tracking.landmarks import NAMES
from hemiface.vocabulary import ROMAN

_RATER = described({"rater": "Who annotated or corrected; empty for the machine"})
_EPISODE = {
    "onset_s": "When the episode began; for an advisory, when it was raised",
    "duration_s": "How long it lasted; 0 for an instant",
    "kind": "involuntary (a flag), movement, blink, advisory, annotation, gap or clock_step",
    "label": "The movement, the sort of flag, advisory, gap or step, or the rater's label",
    "side": "The patient's own left or right",
    "region": "brow, eye, mouth, cheek or chin",
    "trigger": "The voluntary movement during which a flag was raised",
    "size_mm": "The episode's largest movement",
    "peak_s": "When the movement was largest",
    "complete": "0 if it was still open when recording stopped, to which its duration then runs",
    "rater": _RATER["rater"].description,
    "text": "The rater's free text; for a step of the clock, its size",
    "blind": "1 if annotated with the machine's output hidden",
    "confirmed_by": "The raters who confirmed the flag, with semicolons between",
    "rejected_by": "The raters who rejected the flag, with semicolons between",
}
_GRADE = {
    "house_brackmann": "Provisional grade, 1 to 6, from this time on; not clinically validated",
    "affected": "The side that the grade finds weak",
    **{f"probability_{n}": f"Probability of grade {n}" for n in range(1, len(ROMAN) + 1)},
}
_MOVE = {
    "point": "The name of the point that was moved",
    **{
        f"{who}_{axis}": f"Where the {who} put the point: {axis} in the stored picture"
        for who in ("machine", "rater")
        for axis in "xy"
    },
}

EPISODE_COLUMNS = described(_EPISODE) | CAPTURED_AT  # the fields of `episodes.Episode`
TABLES = {
    "frames.csv": FRAME_COLUMNS,
    "points.csv": POINT_COLUMNS,
    "events.csv": SOURCE | EPISODE_COLUMNS,
    "grades.csv": SOURCE | TIME | described(_GRADE) | CAPTURED_AT,
    "corrected_frames.csv": _RATER | FRAME_COLUMNS,
    "corrected_points.csv": _RATER | SOURCE | FRAME | described(_MOVE) | CAPTURED_AT,
}

DICTIONARY = "dictionary.csv"
_WITH_POINTS = ("points.csv", "corrected_points.csv")

MISSING = "n/a"
_RENAMED = {"onset_s": "onset", "duration_s": "duration", "kind": "trial_type"}
_KINDS = {
    "involuntary": "An involuntary movement that the machine flagged",
    "movement": "A voluntary movement that the machine recognised",
    "blink": "A blink of one eye",
    "advisory": "An advisory raised at the bedside",
    "annotation": "A rater's annotation, or a step of an examination or exercise",
    "gap": "A stretch with no frames: no_pictures came, they were skipped, or there was a restart",
    "clock_step": "The computer's clock was set. The times here go on as if it had not been",
}
# BIDS readers take each line for a row, and many each tab for a cell, even inside quotes.
_ESCAPES = str.maketrans({"\\": r"\\", "\t": r"\t", "\n": r"\n", "\r": r"\r"})
_ESCAPED = r". Tabs, line breaks and backslashes are written \t, \n, \r and \\"


def write_sheets(
    folder: Path,
    session: Session,
    episodes: Sequence[Episode],
    names: Names,
    corrected_by: str | None,
    advance: Callable[[int], None],
) -> None:
    """`corrected_by` puts that rater's points, and their measures, in the machine's place."""
    any_moves = bool(corrections(session))
    wanted = [
        name
        for name in TABLES
        if (any_moves or not name.startswith("corrected_"))
        and not (names.deidentify and name in _WITH_POINTS)
    ]
    with ExitStack() as stack:

        def table(name: str, columns: Iterable[str]) -> Table:
            return stack.enter_context(closing(Table(folder / name, columns)))

        dictionary = table(DICTIONARY, ("file", "column", "unit", "description"))
        for name in wanted:
            for column, meaning in TABLES[name].items():
                dictionary.add((name, column, meaning.unit, meaning.description))
        tables = {name: table(name, TABLES[name]) for name in wanted}
        _judgements(tables, session, episodes, names)
        source = names.source(session)
        moves: dict[int, dict[str, list[Correction]]] = defaultdict(dict)
        for (frame, rater), each in corrections(session).items():
            moves[frame][rater] = each
        for block in session.blocks():
            if names.deidentify:
                block.captured_at[:] = nan
            for frame in sorted(moves.keys() & block.frames.tolist()):
                _correct(tables, session, names, block, moves[frame], corrected_by)
            tables["frames.csv"].write(frame_lines(source, block))
            if points := tables.get("points.csv"):
                points.write(point_lines(source, block))
            advance(len(block.frames))


def _correct(
    tables: dict[str, Table],
    session: Session,
    names: Names,
    block: Block,
    by_rater: dict[str, list[Correction]],
    corrected_by: str | None,
) -> None:
    """Writes each rater's rows for one frame, and puts those of `corrected_by` in the block."""
    frame, source = next(iter(by_rater.values()))[0].frame, names.source(session)
    (machine,), at = session.frames(frame, frame + 1), frame - block.frames[0]
    untouched = block.copy_of(at)
    for rater, moves in by_rater.items():
        own, stored = untouched.copy_of(0), with_moved_points(session, machine, moves)
        (left, right), status = stored.measures.sight, stored.measures.status
        own.words[0, :-1] = status, *left, *right
        own.numbers[0, : len(MEASURES)] = to_row(stored.measures)
        own.numbers[0, len(MEASURES) :] += _shift_mm(stored.measures, machine.measures)
        if stored.face:
            own.points[0] = stored.face.points
        if rater == corrected_by:
            block.words[at], block.numbers[at] = own.words[0], own.numbers[0]
            block.points[at] = own.points[0]
        line = frame_lines(source, own)
        tables["corrected_frames.csv"].write(f"{quoted(names.rater(rater))},{line}")
        if machine.face and (points := tables.get("corrected_points.csv")):
            for move in (move for move in moves if move.point in NAMES):
                was = machine.face.points[NAMES.index(move.point), :2].tolist()
                places = (round(px, 3) for px in (*was, move.x_px, move.y_px))
                points.add(
                    (names.rater(rater), source, frame, move.point, *places, *own.captured_at)
                )


def _shift_mm(by_rater: Measures, machine: Measures) -> tuple[float, ...]:
    """What moving the points adds to each excursion. It adds nothing to the skin's."""
    moved = motion(by_rater, machine)
    left, right = (replace(side, cheek_mm=0, chin_mm=0) for side in (moved.left, moved.right))
    return *astuple(left), *astuple(right)


def _judgements(
    tables: dict[str, Table], session: Session, episodes: Sequence[Episode], names: Names
) -> None:
    source, zero_at = names.source(session), names.zero_at(session)
    for episode in episodes:
        tables["events.csv"].add((source, *episode.cells()))
    for t_s, grade in session.grades():
        chances = grade.probabilities or (None,) * len(ROMAN)
        row = source, t_s, grade.house_brackmann, grade.affected, *chances, zero_at + t_s
        tables["grades.csv"].add(row)


def write_bids(path: Path, episodes: Sequence[Episode]) -> None:
    """Episodes as BIDS has them: a table with tabs, and a sidecar that explains its columns."""
    with open_private(path) as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(_RENAMED.get(name, name) for name in Episode._fields)
        for episode in episodes:
            texts = (cell(value).translate(_ESCAPES) for value in episode.cells())
            writer.writerow(f"'{text}" if text == MISSING else text or MISSING for text in texts)

    sidecar: dict[str, dict[str, object]] = {}
    for name, (unit, description, _) in EPISODE_COLUMNS.items():
        description += _ESCAPED if name in ("label", "text") else ""
        entry = sidecar[_RENAMED.get(name, name)] = {"Description": description}
        if unit:
            entry["Units"] = unit
    sidecar["trial_type"]["Levels"] = _KINDS
    path.with_suffix(".json").write_bytes(legible_json(sidecar))
