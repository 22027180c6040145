"""Episodes as an ELAN annotation file, version 3.0."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import count
from math import isnan
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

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
_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}


class Media(NamedTuple):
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
    document = Element("ANNOTATION_DOCUMENT", _SCHEMA, AUTHOR="", FORMAT="3.0", VERSION="3.0")
    document.set("DATE", date.isoformat(timespec="seconds"))
    header = SubElement(document, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if media:
        places = {"MEDIA_URL": media.url, "RELATIVE_MEDIA_URL": media.relative_url}
        SubElement(header, "MEDIA_DESCRIPTOR", places, MIME_TYPE=media.mime_type)
    order = SubElement(document, "TIME_ORDER")
    slots: list[tuple[int, Element, str]] = []
    ids, taken = count(1), set[str]()

    def tier(name: str, kind: str, **attributes: str) -> Element:
        name = _xml(name)
        names = (name if n == 1 else f"{name} ({n})" for n in count(1))
        taken.add(name := next(each for each in names if each not in taken))
        return SubElement(document, "TIER", attributes, LINGUISTIC_TYPE_REF=kind, TIER_ID=name)

    def annotation(parent: Element, tag: str, value: str) -> Element:
        made = SubElement(SubElement(parent, "ANNOTATION"), tag, ANNOTATION_ID=f"a{next(ids)}")
        SubElement(made, "ANNOTATION_VALUE").text = _xml(value)
        return made

    for (name, annotator), spans in _by_tier(episodes).items():
        for layer in _layers(spans):
            parent, notes = tier(name, "episode", ANNOTATOR=_xml(annotator)), None
            for span in layer:
                made = annotation(parent, "ALIGNABLE_ANNOTATION", span.value)
                slots += [
                    (span.start_ms, made, "TIME_SLOT_REF1"),
                    (span.end_ms, made, "TIME_SLOT_REF2"),
                ]
                if span.note:
                    if notes is None:
                        above = parent.attrib["TIER_ID"]
                        notes = tier(f"{above}: notes", "note", PARENT_REF=above)
                    note = annotation(notes, "REF_ANNOTATION", span.note)
                    note.set("ANNOTATION_REF", made.attrib["ANNOTATION_ID"])
    for number, (time_ms, made, end) in enumerate(sorted(slots, key=lambda slot: slot[0]), 1):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time_ms))
        made.set(end, f"ts{number}")
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(next(ids) - 1)

    tied = "Symbolic_Association"
    for kind, rules in (("episode", {}), ("note", {"CONSTRAINTS": tied})):
        rules = {**rules, "GRAPHIC_REFERENCES": "false", "TIME_ALIGNABLE": str(not rules).lower()}
        SubElement(document, "LINGUISTIC_TYPE", rules, LINGUISTIC_TYPE_ID=kind)
    SubElement(document, "CONSTRAINT", DESCRIPTION="One to each above", STEREOTYPE=tied)
    indent(document)
    # A bare carriage return would be read back as a line feed.
    path.write_bytes(tostring(document, "UTF-8", xml_declaration=True).replace(b"\r", b"&#13;"))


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


def _layers(spans: Sequence[_Span]) -> Iterator[list[_Span]]:
    """Annotations on one tier may not overlap, so those that would go on further tiers."""
    layers: list[list[_Span]] = []
    for span in sorted(spans):
        free = next((layer for layer in layers if layer[-1].end_ms <= span.start_ms), None)
        if free is None:
            layers.append([span])
        else:
            free.append(span)
    return iter(layers)


def _xml(text: str) -> str:
    """XML cannot hold control characters, even escaped."""
    return _NOT_XML.sub("\ufffd", text)
