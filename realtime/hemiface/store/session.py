"""A recording as one session on one clock, however many parts it was recorded in.

Reading never changes a byte.
"""

import os
from collections.abc import Callable, Iterator
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec.structs import replace

from hemiface.errors import HemifaceError
from hemiface.face.event import Event
from hemiface.face.grading.estimate import Grade
from hemiface.store import columns, contents, ratings, records
from hemiface.store.columns import Analysis
from hemiface.store.part import Document, Part, StoredFrame
from hemiface.store.places import is_session, is_taken, part_folder
from hemiface.store.ratings import Annotation, Correction, FlagVerdict, Rated, SessionRating
from hemiface.store.tables import Block
from hemiface.store.timeline import CLOCK_STEP, ClockStep, Gap, PartOffset, find_gaps
from hemiface.tracking.face import Picture

if TYPE_CHECKING:
    from hemiface.store.pictures import Pictures

Progress = Callable[[float], None]  # given the share that is done; it may raise to cancel
_IDS = 10**9  # each part numbers its events afresh, and has this many numbers to itself
_RESTART_S = 1.0  # the gap between two parts, where the wall clock cannot tell it
_AT_END_S = 1.0  # an advisory that ends this near the end of its part was ended by that


class Session:
    """A recording, read from its folder. It holds no file open, and may still be being recorded.

    `analysis` chooses whose points, measures, events and grades are read; 1 is the original. The
    metadata, the documents and `database` are the first part's.
    """

    def __init__(self, folder: str | os.PathLike[str], analysis: int = 1) -> None:
        self._first = first = Part(folder, analysis)
        self.folder, self.metadata = first.folder, first.metadata
        self.database, self.analysis = first.database, first.analysis
        self._places, self._next = {first: PartOffset()}, 2
        self._end_s = -inf  # of the last frame before the last part
        self._steps_between: list[ClockStep] = []

    # The parts.

    @property
    def parts(self) -> dict[Part, PartOffset]:
        """In order. A run that is restarted goes on in a further one."""
        while is_taken(folder := part_folder(self.folder, self._next)):
            if is_session(folder):
                part = Part(folder, self.analysis.number, or_original=True)
                self._places = {**self._places, part: self._place(part)}
            elif not is_taken(part_folder(self.folder, self._next + 1)):
                break  # it may be being made just now
            self._next += 1
        return self._places

    def part_of(self, frame: int) -> tuple[Part, PartOffset]:
        parts = list(self.parts.items())
        return next((each for each in parts[::-1] if each[1].frames <= frame), parts[0])

    def _place(self, part: Part) -> PartOffset:
        """A part's offset on the session's clock. It comes from the wall clock, since only that
        survives a restart, less any amount by which that clock has been set."""
        before, place = list(self._places.items())[-1]
        set_by_s = sum(step.by_s for step in before.log(CLOCK_STEP, ClockStep)) - place.captured_at
        shift_s = part.zero_at - set_by_s - self._first.zero_at
        self._end_s = end_s = before.span_s[1] + place.t_s if len(before) else self._end_s
        if not len(part):
            shift_s = shift_s if part.dated else place.t_s
        elif (start_s := part.span_s[0] + shift_s) <= end_s:
            step = ClockStep(end_s + _RESTART_S, start_s - end_s - _RESTART_S)
            self._steps_between.append(step)
            shift_s, set_by_s = shift_s - step.by_s, set_by_s + step.by_s
        return PartOffset(place.frames + len(before), shift_s, -set_by_s, (self._next - 1) * _IDS)

    # The recording as a whole.

    def analyses(self) -> list[Analysis]:
        return self._first.analyses()

    def check(self) -> None:
        for part in self.parts:
            part.database.check()

    @property
    def ending(self) -> str | None:
        """As `Part.ending`, of the last."""
        return list(self.parts)[-1].ending

    @property
    def state(self) -> str:
        """Its `ending`; with none, "recording" or "interrupted"."""
        return list(self.parts)[-1].state

    def video_fault(self) -> str | None:
        return next(filter(None, (part.video_fault() for part in self.parts)), None)

    def __len__(self) -> int:
        part, place = list(self.parts.items())[-1]
        return place.frames + len(part)

    def __bool__(self) -> bool:
        return True

    @property
    def span_s(self) -> tuple[float, float]:
        """The times of the first and the last frame."""
        parts = [(part, place) for part, place in self.parts.items() if len(part)]
        times_s = [t_s + place.t_s for part, place in parts for t_s in part.span_s] or [0.0]
        return times_s[0], times_s[-1]

    @property
    def zero_at(self) -> float | None:
        """The Unix time at which its clock read zero, if it was recorded live."""
        return self._first.zero_at if any(part.live for part in self.parts) else None

    def gaps(self) -> list[Gap]:
        return find_gaps(*self.arrays("t_s", "seq", "part").values())

    def clock_steps(self) -> list[ClockStep]:
        within = [
            replace(step, t_s=step.t_s + place.t_s)
            for part, place in self.parts.items()
            for step in part.log(CLOCK_STEP, ClockStep)
        ]
        return sorted(within + self._steps_between, key=lambda step: step.t_s)

    # Frames.

    def frame_at(self, t_s: float) -> int:
        """The frame nearest to a time."""
        nearest = [
            (abs(part.time_s(frame) + place.t_s - t_s), frame + place.frames)
            for part, place in self.parts.items()
            if len(part)
            for frame in [part.frame_at(t_s - place.t_s)]
        ]
        return min(nearest, default=(0.0, 0))[1]

    @cached_property
    def pictures(self) -> "Pictures":
        return self.open_pictures()

    def open_pictures(self) -> "Pictures":
        """A reader of one's own, for another thread."""
        from hemiface.store.pictures import Pictures  # loads the decoders

        return Pictures(self.part_of)

    def picture_at(self, t_s: float) -> Picture | None:
        return self.pictures.get(self.frame_at(t_s))

    def frames(self, start: int = 0, stop: int | None = None) -> Iterator[StoredFrame]:
        stop = len(self) if stop is None else stop
        while start < stop:
            part, place = self.part_of(start)
            last = min(stop - place.frames, len(part))
            if last + place.frames <= start:
                return
            for each in part.frames(start - place.frames, last):
                yield each._replace(frame=each.frame + place.frames, t_s=each.t_s + place.t_s)
            start = last + place.frames

    def blocks(self) -> Iterator[Block]:
        """What `frames` gives, for callers that cannot afford a struct for each."""
        for part, place in self.parts.items():
            for block in part.blocks():
                block.frames += place.frames
                block.t_s += place.t_s
                block.captured_at += place.captured_at
                yield block

    def points(self) -> np.ndarray:
        """(frame, one of `analysis.points`, xyz), NaN where there was no face."""
        names = self.analysis.points
        points = np.full((len(self), len(names), 3), np.nan, np.float32)
        for part, place in self.parts.items():
            theirs = part.analysis.points
            rows = [row for row, name in enumerate(names) if name in theirs]
            stored_rows = [theirs.index(names[row]) for row in rows]
            for frame, stored in part.stored_points(min(len(part), len(points) - place.frames)):
                points[frame + place.frames, rows] = stored[stored_rows]
        return points

    def arrays(self, *names: str) -> dict[str, np.ndarray]:
        """Columns by name, one value a frame; all of them if none is named. What was not
        measured is NaN, or "" in a column of text."""
        own = ("t_s", "seq", "captured_at", "part")
        known = dict.fromkeys((*own, *columns.COLUMNS, *self._first.stored_columns))
        if unknown := [name for name in names if name not in known]:
            raise HemifaceError(f"A session has no {unknown[0]}: choose from {', '.join(known)}.")
        names, pieces = names or tuple(known), []
        for part, place in self.parts.items():
            pieces.append(piece := part.arrays(names))
            for name in piece.keys() & {"t_s", "captured_at"}:
                piece[name] += getattr(place, name)
        return {name: np.concatenate([piece[name] for piece in pieces]) for name in names}

    # What the machine said.

    def raised_events(self) -> list[Event]:
        """Every event as it was raised: most once when recognised, and again when ended."""
        return [
            _moved(event, place)
            for part, place in self.parts.items()
            for event in part.raised_events()
        ]

    def events(self) -> list[Event]:
        """One for each episode, by onset. One that the end of a part cut short is not `ended`, and
        lasts to that part's last frame. An advisory that stood through a restart is one episode."""
        events: list[Event] = []
        standing: dict[tuple, int] = {}  # the places in `events` of those up at a part's end
        for part, place in self.parts.items():
            end_s = part.span_s[1]
            for own in part.events():
                event, key = _moved(own, place), (own.kind, own.id, own.label, own.side)
                if (at := standing.pop(key, None)) is None:
                    at = len(events)
                    events.append(event)
                else:
                    duration_s = event.onset_s + event.duration_s - events[at].onset_s
                    events[at] = replace(events[at], duration_s=duration_s, ended=event.ended)
                if own.kind == "advisory" and own.onset_s + own.duration_s > end_s - _AT_END_S:
                    standing[key] = at
        return sorted(events, key=lambda event: event.onset_s)

    def grades(self) -> list[tuple[float, Grade]]:
        """The provisional grade each time that it changed, with the time."""
        grades: list[tuple[float, Grade]] = []
        for part, place in self.parts.items():
            if grades and grades[-1][1] != Grade() and len(part):  # a restart forgets it
                grades.append((part.span_s[0] + place.t_s, Grade()))
            grades += [(t_s + place.t_s, grade) for t_s, grade in part.grades()]
        return grades

    # What people said.

    def ratings(self, kind: type[Rated]) -> list[Rated]:
        """All annotations, or this analysis's verdicts or corrections."""
        return [
            _moved_rating(each, place, 1, self.analysis.number)
            for part, place in self.parts.items()
            for each in ratings.read(part.database, kind)
            if getattr(each, "analysis", part.analysis.number) == part.analysis.number
        ]

    def rate(self, old: SessionRating | None, new: SessionRating | None) -> None:
        """As `ratings.change`, with an entry for it. Each is kept in the part that it is about."""
        part, place = self._home(old or new)
        old, new = (r and _moved_rating(r, place, -1, part.analysis.number) for r in (old, new))
        ratings.check(new)
        part.database.check()
        with records.locked():
            with records.editing_visit(part.folder) as log:
                contents.note_mark(log, part.database, old, new)
            ratings.change(part.database, old, new)

    def _home(self, rating: SessionRating | None) -> tuple[Part, PartOffset]:
        parts = list(self.parts.items())
        if isinstance(rating, Correction):
            return self.part_of(rating.frame)
        if isinstance(rating, FlagVerdict):
            return next(each for each in parts[::-1] if each[1].event_id <= rating.event)
        if isinstance(rating, Annotation):
            for part, place in parts[1:]:
                if part.database.rows("SELECT 1 FROM annotations WHERE id = ?", rating.id):
                    return part, place
        return parts[0]

    # Documents.

    def put(self, name: str, document: object, version: int = 1) -> None:
        """Add a struct under a name. Earlier ones stay, so a name is a log as well."""
        self._first.put(name, document, version)

    def get(self, name: str, kind: type[Document], version: int = 1) -> Document | None:
        """The latest document of that name. `version` is the newest that the caller knows."""
        return self._first.get(name, kind, version)

    def log(self, name: str, kind: type[Document], version: int = 1) -> list[Document]:
        """Every document of that name, oldest first."""
        return self._first.log(name, kind, version)


def _moved(event: Event, place: PartOffset) -> Event:
    return replace(columns.shifted(event, -place.t_s), id=event.id + place.event_id)


def _moved_rating(rating: Any, place: PartOffset, way: int, analysis: int) -> Any:
    """From a part's numbers to the session's or, with `way` -1, back."""
    if isinstance(rating, Annotation):
        return replace(rating, onset_s=rating.onset_s + way * place.t_s)
    if isinstance(rating, FlagVerdict):
        return replace(rating, analysis=analysis, event=rating.event + way * place.event_id)
    return replace(rating, analysis=analysis, frame=rating.frame + way * place.frames)
