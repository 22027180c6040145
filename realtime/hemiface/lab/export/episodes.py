"""What the machine and the raters said, as the one list from which every format is written."""

from collections import defaultdict
from math import nan
from typing import NamedTuple

from hemiface.store.labels import BUILT_IN, NOTE
from hemiface.store.ratings import Annotation, Correction, FlagVerdict
from hemiface.store.session import Session
from hemiface.vocabulary import MOVEMENTS

_OUR_LABELS = {NOTE, *MOVEMENTS, *(label.name for label in BUILT_IN)}


class Episode(NamedTuple):
    """The columns of events.csv that follow `source`."""

    onset_s: float
    duration_s: float
    kind: str
    label: str
    side: str | None = None
    region: str | None = None
    trigger: str | None = None
    size_mm: float = nan
    peak_s: float = nan
    complete: int = 1
    rater: str | None = None
    text: str = ""
    blind: int | None = None
    confirmed_by: tuple[str, ...] = ()
    rejected_by: tuple[str, ...] = ()
    captured_at: float = nan

    def cells(self) -> tuple:
        return tuple("; ".join(cell) if isinstance(cell, tuple) else cell for cell in self)


class Names:
    """Everything that a person typed passes through here. De-identified, a rater or a label of the
    user's own becomes a number, the same throughout the export, and text is dropped."""

    def __init__(self, deidentify: bool) -> None:
        self.deidentify = deidentify
        self._numbers: defaultdict[str, dict[str, int]] = defaultdict(dict)

    def rater(self, name: str) -> str:
        return self._numbered("rater", name)

    def label(self, name: str) -> str:
        return name if name in _OUR_LABELS else self._numbered("label", name)

    def text(self, text: str) -> str:
        return "" if self.deidentify else text

    def source(self, session: Session) -> str:
        return "session" if self.deidentify else session.metadata.source

    def zero_at(self, session: Session) -> float:
        """The Unix time to add to a session's time to get `captured_at`."""
        return nan if self.deidentify else session.zero_at or nan

    def _numbered(self, what: str, name: str) -> str:
        numbers = self._numbers[what]
        return f"{what}-{numbers.setdefault(name, len(numbers) + 1)}" if self.deidentify else name


def episodes(session: Session, names: Names) -> list[Episode]:
    end_s = session.span_s[1]
    found = [
        Episode(
            each.onset_s,
            max(0.0, end_s - each.onset_s) if each.duration_s is None else each.duration_s,
            "annotation",
            names.label(each.label),
            complete=int(each.duration_s is not None),
            rater=names.rater(each.rater),
            text=names.text(each.text),
            blind=int(each.blind),
        )
        for each in session.ratings(Annotation)
    ]
    judges: defaultdict[tuple[int, bool], tuple[str, ...]] = defaultdict(tuple)
    for verdict in session.ratings(FlagVerdict):
        judges[verdict.event, verdict.confirmed] += (names.rater(verdict.rater),)
    for event in session.events():
        flag = event.kind == "involuntary"
        label = names.label(event.label) if event.kind == "annotation" else event.label
        found.append(
            Episode(
                *(event.onset_s, event.duration_s, event.kind, label, event.side, event.region),
                *(event.trigger, event.size_mm, event.peak_s, int(event.ended)),
                confirmed_by=judges[event.id, True] if flag else (),
                rejected_by=judges[event.id, False] if flag else (),
            )
        )
    found += [Episode(g.start_s, g.end_s - g.start_s, "gap", g.reason) for g in session.gaps()]
    for step in session.clock_steps():
        way = "back" if step.by_s < 0 else "forward"
        found.append(Episode(step.t_s, 0.0, "clock_step", way, text=f"{abs(step.by_s):.3f} s"))
    zero_at = names.zero_at(session)
    found.sort(key=lambda episode: episode.onset_s)
    return [each._replace(captured_at=zero_at + each.onset_s) for each in found]


def corrections(session: Session) -> dict[tuple[int, str], list[Correction]]:
    """By frame and rater."""
    found = defaultdict(list)
    for move in session.ratings(Correction):
        found[move.frame, move.rater].append(move)
    return dict(sorted(found.items()))
