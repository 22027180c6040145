"""Episodes as an ELAN annotation file."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from itertools import count
from math import isnan
from pathlib import Path
from typing import NamedTuple

from pympi.Elan import Eaf, to_string

from hemiface.lab.export.episodes import Episode

INSTANT_MS = 33  # ELAN has no instants, so one lasts about a frame
_TIERS = {
    "involuntary": "flags",
    "movement": "movements",
    "blink": "blinks",
    "advisory": "advisories",
    "annotation": "steps",
    "gap": "gaps",
    "clock_step": "clock",
}
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


class Media(NamedTuple):
    """The video that the file is linked to."""

    url: str
    relative_url: str
    mime_type: str


class _Span(NamedTuple):
    start_ms: int
    end_ms: int
    value: str
    note: str = ""


def write_elan(
    path: Path, episodes: Sequence[Episode], date: datetime, media: Media | None = None
) -> None:
    """A tier for each sort of event and for each rater, with their notes on a tier below it."""
    eaf = Eaf(author="")
    eaf.adocument["DATE"] = date.isoformat(timespec="seconds")
    eaf.header = {"MEDIA_FILE": "", "TIME_UNITS": "milliseconds"}
    eaf.remove_tier("default")
    eaf.add_linguistic_type("episode")
    eaf.add_linguistic_type("note", "Symbolic_Association", timealignable=False)
    if media:
        eaf.add_linked_file(*media)
    for (name, annotator), spans in _by_tier(episodes).items():
        for layer in _layers(spans):
            _add_tier(eaf, _xml(name) or "Unnamed", _xml(annotator), layer)
    # A bare carriage return would be read back as a line feed.
    path.write_bytes(to_string(eaf, encoding="UTF-8").replace(b"\r", b"&#13;"))


def _add_tier(eaf: Eaf, name: str, annotator: str, spans: Sequence[_Span]) -> None:
    eaf.add_tier(tier := _unused(eaf, name), "episode", ann=annotator)
    notes = _unused(eaf, f"{tier}: notes")
    if any(span.note for span in spans):
        eaf.add_tier(notes, "note", parent=tier)
    for span in spans:
        eaf.add_annotation(tier, span.start_ms, span.end_ms, _xml(span.value))
        if span.note:  # `add_ref_annotation` would search the tier, and err where two spans touch
            above = next(reversed(eaf.annotations))
            eaf.tiers[notes][1][eaf.generate_annotation_id()] = above, _xml(span.note), None, None


def _unused(eaf: Eaf, name: str) -> str:
    names = (name if n == 1 else f"{name} ({n})" for n in count(1))
    return next(each for each in names if each not in eaf.tiers)


def _by_tier(episodes: Sequence[Episode]) -> dict[tuple[str, str], list[_Span]]:
    """By the tier's name and its annotator: the machine's first, then each rater's."""
    machine, raters = defaultdict(list), defaultdict(list)
    for each in episodes:
        start_ms = max(0, round(1000 * each.onset_s))
        end_ms = round(1000 * (each.onset_s + each.duration_s))
        times = (start_ms, end_ms if end_ms > start_ms else start_ms + INSTANT_MS)
        if each.rater is not None:
            raters[each.rater, each.rater].append(_Span(*times, each.label, each.text))
            continue
        place = (each.side, each.region) if each.kind == "involuntary" else (each.side,)
        name = " ".join(filter(None, ("Hemiface", _TIERS[each.kind], *place)))
        details = (
            "" if isnan(each.size_mm) else f"{each.size_mm:.1f} mm",
            each.trigger and f"during {each.trigger}",
            each.text,
        )
        machine[name, "Hemiface"].append(_Span(*times, each.label, " ".join(filter(None, details))))
        for verdict, judges in (("confirmed", each.confirmed_by), ("rejected", each.rejected_by)):
            for rater in judges:
                flag = " ".join(filter(None, (*place, each.label)))
                raters[f"{rater}: verdicts", rater].append(_Span(*times, verdict, flag))
    return dict((*sorted(machine.items()), *sorted(raters.items())))


def _layers(spans: Sequence[_Span]) -> list[list[_Span]]:
    """Annotations on one tier may not overlap, so those that would go on further tiers."""
    layers: list[list[_Span]] = []
    for span in sorted(spans):
        free = next((layer for layer in layers if layer[-1].end_ms <= span.start_ms), None)
        if free is None:
            layers.append([span])
        else:
            free.append(span)
    return layers


def _xml(text: str) -> str:
    """XML cannot hold control characters, even escaped."""
    return _NOT_XML.sub("\ufffd", text)
