"""One rater's review of a session: what they see, where they can go, and their changes.

Every change is on the disk before it shows, and can be undone.
"""

from collections.abc import Iterable
from math import isnan
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from hemiface.errors import HemifaceError
from hemiface.face.event import Event
from hemiface.face.grading.estimate import Grade
from hemiface.face.measures.motion import motion
from hemiface.lab.storage.correcting import with_moved_points
from hemiface.store import ratings
from hemiface.store.labels import Label
from hemiface.store.part import StoredFrame
from hemiface.store.ratings import Annotation, Correction, FlagVerdict, Rated, SessionRating
from hemiface.store.session import Session
from hemiface.store.timeline import find_gaps
from hemiface.vocabulary import REGIONS, SIDES

Item = Event | Annotation
_EXCURSIONS = [f"excursion_{region}_{side}_mm" for region in REGIONS for side in SIDES]
_PLACES = [f"{name}_{side}_mm" for name in ("brow", "fissure", "corner") for side in SIDES]


class _Change(NamedTuple):
    old: SessionRating | None
    new: SessionRating | None


class Review:
    """One rater's sitting with a session.

    `traces` is (frame, 7): brow, eye and mouth on the left and the right, then the global index.
    They are movement from rest if `from_rest`; with no rest, as in photos, heights and opening.
    `watching` is nobody's sitting: it has no tier and no corrections of its own."""

    def __init__(
        self,
        session: Session,
        rater: str | None = None,
        blind: bool = False,
        watching: bool = False,
    ) -> None:
        session.check()
        self.session, self.blind = session, blind
        self.rater = "" if watching else ratings.rater_name(rater)
        arrays = session.arrays("t_s", "seq", "part", *_EXCURSIONS, "corrected_global")
        self.times_s = arrays.pop("t_s")
        self.gaps = find_gaps(self.times_s, arrays.pop("seq"), arrays.pop("part"))
        self.clock_steps = session.clock_steps()
        self.traces = np.column_stack(list(arrays.values()))
        self.from_rest = not np.isnan(self.traces[:, :-1]).all()
        if not self.from_rest:
            places = np.column_stack(list(session.arrays(*_PLACES).values()))
            self.traces[:, :-1] = places[: len(self.times_s)]
        ends_s = self.times_s[[0, -1]] if len(self.times_s) else (0, 0)
        self.start_s, self.end_s = map(float, ends_s)
        self.extremes = np.array(
            [f.reduce(self.traces, initial=np.nan) for f in (np.fmin, np.fmax)]
        )
        self.revision = 0  # changes with anything that is drawn
        self._events, self._grades = session.events(), session.grades()
        self._flags = [event for event in self._events if event.kind == "involuntary"]
        self._ratings: dict[tuple, SessionRating] = {}
        self._load(Annotation)
        self._load(FlagVerdict)
        self._load(Correction)
        self._done: list[_Change] = []
        self._undone: list[_Change] = []
        self._machine_traces: dict[int, np.ndarray] = {}  # of the frames that show corrections
        for frame in {move.frame for move in self._own(Correction)}:
            self._retrace(frame)

    def _load(self, kind: type[Rated]) -> None:
        self._ratings |= {_key(each): each for each in self.session.ratings(kind)}

    # What is seen.

    def hide_machine(self, blind: bool) -> None:
        self.blind = blind
        self.revision += 1

    @property
    def events(self) -> list[Event]:
        return [] if self.blind else self._events

    @property
    def annotations(self) -> list[Annotation]:
        """Other raters' are hidden along with the machine's."""
        every = (each for each in self._ratings.values() if isinstance(each, Annotation))
        shown = (each for each in every if each.rater == self.rater or not self.blind)
        return sorted(shown, key=lambda each: each.onset_s)

    @property
    def open_spans(self) -> set[str]:
        return {each.label for each in self._own(Annotation) if each.duration_s is None}

    @property
    def has_moves(self) -> bool:
        return bool(self._own(Correction))

    def flags_at(self, t_s: float) -> list[Event]:
        flags = () if self.blind else self._flags
        return [flag for flag in flags if flag.onset_s <= t_s <= self.end_of(flag)]

    def verdicts(self, flag: Event) -> list[FlagVerdict]:
        """Every rater's."""
        every = (each for each in self._ratings.values() if isinstance(each, FlagVerdict))
        return [each for each in every if each.event == flag.id]

    def end_of(self, item: Item) -> float:
        return self.end_s if item.duration_s is None else item.onset_s + item.duration_s

    def verdict(self, flag: Event) -> FlagVerdict | None:
        found = self._ratings.get(_key(self._verdict(flag, True)))
        return found if isinstance(found, FlagVerdict) else None

    def grade_at(self, t_s: float) -> Grade:
        return next((grade for at_s, grade in reversed(self._grades) if at_s <= t_s), Grade())

    def moves(self, frame: int) -> list[Correction]:
        return [move for move in self._own(Correction) if move.frame == frame]

    def frame(
        self, frame: int, trying: Iterable[Correction] = ()
    ) -> tuple[StoredFrame, StoredFrame]:
        """As the machine had it, and with this rater's points; `trying` are not yet stored."""
        (stored,) = self.session.frames(frame, frame + 1)
        return stored, with_moved_points(self.session, stored, [*self.moves(frame), *trying])

    def readings(self, machine: StoredFrame, shown: StoredFrame) -> np.ndarray:
        """A row of `traces`, from what `frame` gave."""
        row = self._machine_traces.get(machine.frame, self.traces[machine.frame]).copy()
        if shown is not machine:
            sides = [shown.measures.side(side) for side in SIDES]
            row[-1] = shown.measures.corrected.whole
            if self.from_rest:
                moved = motion(shown.measures, machine.measures)
                row[:-1] += [
                    moved.side(side).region(region) for region in REGIONS for side in SIDES
                ]
            else:
                names = ("brow_mm", "fissure_mm", "corner_mm")
                row[:-1] = [getattr(side, name) for name in names for side in sides]
        return row

    # Where to go.

    def frame_at(self, t_s: float) -> int:
        after = min(int(np.searchsorted(self.times_s, t_s)), len(self.times_s) - 1)
        before = max(after - 1, 0)
        return before if t_s - self.times_s[before] <= self.times_s[after] - t_s else after

    def moment_s(self, item: Item) -> float:
        """A flag's or a movement's peak, and the start of anything else."""
        return item.peak_s if isinstance(item, Event) and not isnan(item.peak_s) else item.onset_s

    def following(self, kind: str, frame: int, selected: Item | None, step: int) -> Item | None:
        """The next item of an event's kind, or with `step` -1 the one before. Those on the same
        frame come in turn."""
        items: list[Item] = [event for event in self.events if event.kind == kind]
        items += self.annotations if kind == "annotation" else []
        items = sorted(items, key=self.moment_s)[::step]
        frames = [self.frame_at(self.moment_s(item)) for item in items]
        for at, item in enumerate(items):
            if item is selected and frames[at] == frame:
                return next(iter(items[at + 1 :]), None)
        ahead = (item for item, at in zip(items, frames, strict=True) if step * (at - frame) >= 0)
        return next(ahead, None)

    # Changes.

    def mark(self, label: Label, t_s: float) -> Annotation:
        """One key: an instant, or the start of a span, or the end of the one that is open."""
        for old in self._own(Annotation) if label.span else ():
            if old.label == label.name and old.duration_s is None:
                return self.retime(old, old.onset_s, t_s)
        return self.add(label.name, t_s, None if label.span else 0.0)

    def add(
        self, label: str, onset_s: float, duration_s: float | None, text: str = ""
    ) -> Annotation:
        new = Annotation(
            rater=self.rater,
            onset_s=onset_s,
            duration_s=duration_s,
            label=label,
            text=text,
            blind=self.blind,
        )
        self._do(None, new)
        return new

    def retime(self, old: Annotation, one_s: float, other_s: float | None) -> Annotation:
        """Between two times, in either order. With no second, the span is left open."""
        times_s = [t_s for t_s in (one_s, other_s) if t_s is not None]
        times_s = [float(min(max(t_s, self.start_s), self.end_s)) for t_s in times_s]
        duration_s = None if other_s is None else max(times_s) - min(times_s)
        return self._edit(old, replace(old, onset_s=min(times_s), duration_s=duration_s))

    def move(self, old: Annotation, onset_s: float) -> Annotation:
        """Keeps its length."""
        onset_s = max(self.start_s, min(onset_s, self.end_s - (old.duration_s or 0.0)))
        return self._edit(old, replace(old, onset_s=float(onset_s)))

    def relabel(self, old: Annotation, label: str, text: str) -> Annotation:
        return self._edit(old, replace(old, label=label, text=text))

    def delete(self, old: Annotation) -> None:
        self._do(old, None)

    def judge(self, flag: Event, confirmed: bool) -> None:
        """Records a verdict on a flag. Giving the same verdict again withdraws it."""
        old, new = self.verdict(flag), self._verdict(flag, confirmed)
        self._do(old, None if old == new else new)

    def correction(self, frame: int, point: str, x_px: float, y_px: float) -> Correction:
        number = self.session.analysis.number
        return Correction(self.rater, number, frame, point, float(x_px), float(y_px))

    def correct(self, new: Correction) -> None:
        self._do(self._ratings.get(_key(new)), new)

    def uncorrect(self, old: Correction) -> None:
        self._do(old, None)

    def undo(self) -> SessionRating | None:
        """Returns the rating that was touched, if there was anything to undo."""
        return self._revert(self._done, self._undone)

    def redo(self) -> SessionRating | None:
        return self._revert(self._undone, self._done)

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    def _edit(self, old: Annotation, new: Annotation) -> Annotation:
        if new == old:
            return old
        new = replace(new, blind=old.blind and self.blind)
        self._do(old, new)
        return new

    def _do(self, old: SessionRating | None, new: SessionRating | None) -> None:
        if old is not None and old.rater != self.rater:
            raise HemifaceError(f"That is {old.rater}'s: a rater can change only their own tier.")
        self._apply(old, new)
        self._done.append(_Change(old, new))
        self._undone.clear()

    def _revert(self, source: list[_Change], target: list[_Change]) -> SessionRating | None:
        if not source:
            return None
        old, new = source[-1]
        self._apply(new, old)
        source.pop()
        target.append(_Change(new, old))
        return old or new

    def _apply(self, old: SessionRating | None, new: SessionRating | None) -> None:
        self.session.rate(old, new)
        if old is not None:
            del self._ratings[_key(old)]
        if new is not None:
            self._ratings[_key(new)] = new
        if isinstance(touched := old or new, Correction):
            self._retrace(touched.frame)
        self.revision += 1

    def _retrace(self, frame: int) -> None:
        self._machine_traces.setdefault(frame, self.traces[frame].copy())
        self.traces[frame] = self.readings(*self.frame(frame))

    def _own(self, kind: type[Rated]) -> list[Rated]:
        every = self._ratings.values()
        return [each for each in every if isinstance(each, kind) and each.rater == self.rater]

    def _verdict(self, flag: Event, confirmed: bool) -> FlagVerdict:
        return FlagVerdict(self.rater, self.session.analysis.number, flag.id, confirmed)


def _key(rating: SessionRating) -> tuple:
    return type(rating), *ratings.key(rating)
