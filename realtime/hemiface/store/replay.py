"""Running a session's stored frames through the analysis again. Nothing is written."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from hemiface.face.account.attempts import UnpromptedTakes
from hemiface.face.analysis.analyzer import Analyzer
from hemiface.face.analysis.result import Result
from hemiface.face.measures.measurer import FaceMeasurer
from hemiface.face.measures.values import Measures
from hemiface.store.metadata import damaged
from hemiface.store.part import Part, StoredFrame
from hemiface.store.session import Session
from hemiface.tracking.face import Face

if TYPE_CHECKING:
    from hemiface.face.analysis.core import Core

REST = "rest"  # the document that holds a resting face known before the recording began
LOST_TAIL_S = 2.0  # an interrupted recording may have rows this far past its last picture


def replayed(session: Session) -> UnpromptedTakes:
    """What the analysis made of the session as it was recorded, from the same inputs. It goes on
    through a restart, so the movements of every part count."""
    analyzer = Analyzer(session.analysis.settings, rest=session.get(REST, Measures))
    origin_s = source_origin_s(next(iter(session.parts)))
    for part, place in session.parts.items():
        shift_s = place.t_s + origin_s - source_origin_s(part)
        for _ in replay_part(part, analyzer, None, shift_s):
            pass
    analyzer.finish()
    unprompted = analyzer.last_unprompted
    takes = tuple(replace(take, peak_s=take.peak_s - origin_s) for take in unprompted.takes)
    return UnpromptedTakes(takes, unprompted.observed, unprompted.doubts)


def replay_part(
    part: Part, analyzer: Analyzer, core: "Core | None", shift_s: float = 0.0
) -> Iterator[tuple[StoredFrame, Face | None, Result]]:
    """`core` tracks the pictures, and steps `analyzer` itself."""
    pictures = None
    if core:
        from hemiface.store.pictures import PartPictures  # loads the decoders

        pictures = PartPictures(part)
    for stored in part.frames():
        face, t_s = None if core else stored.face, stored.clock_s + shift_s
        picture = pictures.get(stored.frame) if pictures else None
        if core and picture is None and not _in_lost_tail(part, stored.t_s):
            raise damaged(part.folder, f"its video has no picture at {stored.t_s:.1f} s")
        if stored.rest_retaken:
            analyzer.retake_rest()
        if part.metadata.photos:
            face = core.photo(picture)[0] if core and picture is not None else face
            yield (
                stored,
                face,
                Result(t_s, FaceMeasurer(analyzer.settings.eye_distance_mm).measure(face)),
            )
        elif core and picture is not None:
            yield stored, *core.process(picture, t_s)
        else:
            yield stored, face, analyzer.step(face, t_s)


def _in_lost_tail(part: Part, t_s: float) -> bool:
    return part.ending != "finished" and t_s >= part.span_s[1] - LOST_TAIL_S


def source_origin_s(part: Part) -> float:
    """The source's clock when the part's read zero."""
    return next((first.clock_s - first.t_s for first in part.frames(0, 1)), 0.0)
