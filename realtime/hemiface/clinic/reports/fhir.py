"""Examinations as a FHIR R4 bundle of preliminary Observations.

No LOINC code was found for these scales, so they are named in text and no code is guessed.
"""

import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, datetime
from math import isnan
from typing import Any

import msgspec

from hemiface import __version__
from hemiface.clinic import words
from hemiface.clinic.logic.course import Answers
from hemiface.clinic.logic.entries import Rating, Scale
from hemiface.clinic.logic.record import POSE_NAMES
from hemiface.clinic.logic.scales import Score
from hemiface.clinic.logic.treatment import Treatment
from hemiface.clinic.reports import values
from hemiface.clinic.reports.values import Value
from hemiface.clinic.results.assessment import Assessment
from hemiface.vocabulary import ROMAN, Side

Json = dict[str, Any]

_SNOMED_SIDES: dict[Side, str] = {"left": "7771000", "right": "24028007"}
_HL7 = "http://terminology.hl7.org/CodeSystem"
_UCUM = "http://unitsofmeasure.org"


def bundle(
    assessments: Sequence[Assessment],
    system: str,
    name: str = "",
    given: Mapping[str, Sequence[Treatment]] | None = None,
    answers: Mapping[str, Sequence[Answers]] | None = None,
    namespace_of: Callable[[str], str] = lambda code: "",
) -> bytes:
    """A collection, so that posting it creates nothing by itself. `system` is that of the patients'
    codes, and `given` and `answers` are by code. A resource's id comes from its patient's
    namespace, so it is the same in every export, on any computer."""
    entries: dict[str, Json] = {}
    namespaces = {"": ""}  # by the reference to each patient

    def add(resource: Json, *key: object, namespace: str = "") -> Json:
        namespace = namespace or namespaces[resource.get("subject", {}).get("reference", "")]
        identity = str(uuid.uuid5(uuid.NAMESPACE_URL, repr((namespace, *key))))
        url = f"urn:uuid:{identity}"
        kept = {key: value for key, value in resource.items() if value not in (None, [])}
        kept.setdefault("identifier", [{"system": "urn:ietf:rfc:3986", "value": url}])
        entries[url] = {"fullUrl": url, "resource": {**kept, "id": identity}}
        return {"reference": url}

    def patient(code: str, otherwise: object) -> Json:
        namespace = namespace_of(code) if code else ""
        identifier = [{"system": system or namespace, "value": code}] if code else []
        names = [{"text": name}] if name else []
        resource = {"resourceType": "Patient", "identifier": identifier, "name": names}
        subject = add(resource, "patient", code.casefold() or otherwise, namespace=namespace)
        namespaces[subject["reference"]] = namespace
        return subject

    def observe(subject: Json, when: date | None, kind: str, found: Json, *key: object) -> None:
        common = {
            "resourceType": "Observation",
            "status": "preliminary",
            "category": [{"coding": [{"system": f"{_HL7}/observation-category", "code": kind}]}],
            "subject": subject,
            "effectiveDateTime": _moment(when),
        }
        add(common | found, *key, found["code"]["text"])

    device = {
        "resourceType": "Device",
        "deviceName": [{"name": "Hemiface", "type": "user-friendly-name"}],
        "version": [{"value": __version__}],
    }
    device = add(device, "device", __version__)
    for number, each in enumerate(assessments):
        visit = each.patient.casefold(), each.key or number
        # Without a code or a name, nothing says that two examinations are of one person.
        subject = patient(each.patient, name or visit)
        for rating in each.ratings:
            for found in _entered(rating, each.affected_given):
                observe(subject, each.taken_at, "exam", found, visit, rating.rater.casefold())
        for found in _measured(each) if each.poses else ():
            notes = [
                *found.get("note", []),
                *({"text": t} for t in (each.caveat, _manual(each)) if t),
            ]
            sided = found.get("bodySite") if found["code"]["text"].startswith("Movement") else None
            found |= {"device": device, "note": notes}
            observe(subject, each.taken_at, "exam", found, visit, sided)
    for code, theirs in (answers or {}).items():
        for filled in theirs:
            for scale, total in filled.totals.items():
                found = _named(f"{words.QUESTIONNAIRES[scale]} total") | _amount(total, "1")
                observe(patient(code, ""), filled.day, "survey", found, code.casefold(), filled.day)
    for code, treatments in (given or {}).items():
        for treatment in treatments:
            key = treatment.key or (treatment.day, treatment.label)
            add(_procedure(treatment) | {"subject": patient(code, "")}, code.casefold(), key)
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    whole = {"resourceType": "Bundle", "type": "collection", "timestamp": now}
    return msgspec.json.format(msgspec.json.encode(whole | {"entry": [*entries.values()]})) + b"\n"


def _moment(when: date | None) -> str | None:
    if isinstance(when, datetime):
        return when.isoformat(timespec="seconds")
    return when.isoformat() if when else None


def _manual(each: Assessment) -> str:
    return "Points were moved by hand." * any(pose.manual for pose in each.poses.values())


def _procedure(treatment: Treatment) -> Json:
    notes = [
        {"text": f"{place}: {units:g} units of {treatment.product}"}
        for place, units in words.injected(treatment).items()
    ]
    notes += [{"text": said} for said in [words.particulars(treatment)] if said]
    return {
        "resourceType": "Procedure",
        "status": "completed",
        "code": {"text": words.treatment(treatment)},
        "performedDateTime": treatment.day.isoformat(),
        "note": notes,
    }


def _measured(each: Assessment) -> Iterator[Json]:
    for code, advice in zip(each.warnings, each.advice, strict=True):
        yield _named(f"Warning: {code.replace('_', ' ')}") | {"valueString": advice}
    estimate = _named("House-Brackmann grade, estimated from the camera", each.affected)
    if each.house_brackmann and each.probabilities:
        chances = zip(ROMAN, each.probabilities, strict=True)
        parts = [_named(f"Probability of grade {n}") | _amount(100 * p, "%") for n, p in chances]
        notes = [{"text": reason} for reason in each.reasons]
        yield estimate | {"valueInteger": each.house_brackmann, "component": parts, "note": notes}
    else:
        yield estimate | _absent(each.reason)

    side = each.affected or each.affected_given
    if each.fngs and each.sunnybrook:
        *regions, total, _ = values.fngs(each)
        *items, composite = values.sunnybrook(each)
        yield from (_scale(total, regions, side), _scale(composite, items, side))
    if each.auto_eface:
        parts = [_named(ratio.part) | _value(ratio) for ratio in values.ratios(each)]
        yield _named("Auto-eFACE ratios", side) | {"component": parts}
    for movement, pose in each.poses.items():
        for moved in values.movement(movement, pose) if pose.outcome == "done" else ():
            yield _named(f"Movement in {POSE_NAMES[movement]}", moved.side) | _value(moved)
    for movement, pose in each.poses.items():
        if pose.measured and pose.outcome != "done":  # a photo with no resting face
            text = f"Height of the left mouth corner above the right in {POSE_NAMES[movement]}"
            yield _named(text) | _amount(pose.emotrics.corner_difference_mm, "mm")
    for found in each.involuntary:
        text = f"Involuntary movement of the {found.region} during {POSE_NAMES[found.trigger]}"
        yield _named(text, found.side) | _amount(found.size_mm, "mm")


def _entered(rating: Rating, side: Side | None) -> Iterator[Json]:
    entries = rating.entries
    sheets: dict[Scale, tuple[str, dict[str, int], dict[str, str]]] = {
        "house_brackmann": ("House-Brackmann grade", {}, {}),
        "sunnybrook": ("Sunnybrook composite", entries.sunnybrook_items, words.SUNNYBROOK_ITEMS),
        "eface": ("eFACE total", entries.eface_items, words.EFACE_ITEMS),
    }
    for scale, (text, items, labels) in sheets.items():
        if (score := entries.score(scale)) is not None or items:
            parts = [
                _named(v) | {"valueInteger": items[k]} for k, v in labels.items() if k in items
            ]
            yield _named(f"{text}, by the clinician", side) | {
                "valueInteger": score,
                "component": parts,
                "performer": [{"display": rating.rater}] * bool(rating.rater),
                "note": [{"text": "Entered before the estimate was seen."}]
                * rating.is_blind(scale),
            }


def _named(text: str, side: Side | None = None) -> Json:
    if side is None:
        return {"code": {"text": text}}
    coding = {"system": "http://snomed.info/sct", "code": _SNOMED_SIDES[side]}
    site = {"coding": [coding], "text": f"{side.capitalize()} side of the face"}
    return {"code": {"text": text}, "bodySite": site}


def _amount(value: float, unit: str) -> Json:
    if isnan(value):
        return _absent("Not measured")
    return {
        "valueQuantity": {"value": round(value, 1), "unit": unit, "system": _UCUM, "code": unit}
    }


def _absent(reason: str) -> Json:
    coding = {"system": f"{_HL7}/data-absent-reason", "code": "unknown"}
    return {"dataAbsentReason": {"coding": [coding], "text": reason}}


def _scale(total: Value, items: Sequence[Value], side: Side | None) -> Json:
    parts = [_named(item.part) | _value(item) for item in items]
    how = {"component": parts, "method": {"text": "Estimated from the camera"}}
    return _named(total.meaning, side) | _value(total) | how


def _value(each: Value) -> Json:
    if not isinstance(score := each.value, Score):
        return _amount(float(score or 0), each.unit)
    if score.value is not None:
        return {"valueInteger": score.value}
    return {"valueRange": {"low": {"value": score.low}, "high": {"value": score.high}}}
