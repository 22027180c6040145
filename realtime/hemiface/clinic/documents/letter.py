"""The letter: a visit in a clinician's words on one page, with the machine's figures behind it."""

from collections.abc import Iterator, Sequence
from datetime import date
from math import isnan
from typing import NamedTuple

from hemiface.clinic import change_words, words
from hemiface.clinic.documents import comparison, examination
from hemiface.clinic.logic.checkup import RegionEffect
from hemiface.clinic.logic.course import Answers
from hemiface.clinic.logic.record import POSE_NAMES, Examination
from hemiface.clinic.results.assessment import Assessment, assessment
from hemiface.clinic.results.comparison import Comparison, compare
from hemiface.face.account.takes import is_shut
from hemiface.face.tables.regions import REGION_TABLE
from hemiface.screens.document import Block, Document, Gap, Heading, Row, Text, section, warnings
from hemiface.screens.wording import number
from hemiface.vocabulary import REGIONS, SIDES, Movement, Region, Side, other, own_and_other

_MOVEMENTS: dict[Region, str] = {"brow": "Brow elevation", "mouth": "Smile excursion"}
# By the least share of the other side's movement.
_DEGREES = {0.8: "preserved", 0.6: "mildly reduced", 0.3: "moderately reduced", 0.1: "much reduced"}
_AT_REST: dict[Region, tuple[str, str, str]] = {
    "brow": ("brow sits", "higher", "lower"),
    "eye": ("palpebral fissure is", "wider", "narrower"),
    "mouth": ("oral commissure sits", "higher", "lower"),
}
_SYNKINESIS = {"eye": "ocular", "mouth": "oral", "cheek": "midfacial", "chin": "mentalis"}
_CLOSURES: dict[Movement, str] = {"eyes_gentle": "on gentle closure", "eyes_tight": "with effort"}
_WAYS = {
    "Similar": "no clear change",
    "Mixed": "a mixed change",
    "Overcorrected": "an overcorrection",
}
_MOVES = {"brow": "brow's raise", "mouth": "corner's smile"}


class Letter(NamedTuple):
    """What the clinician writes. `findings` start as `summary` gives them."""

    findings: str
    letterhead: str = ""  # the clinic's name, and any further lines
    addressee: str = ""
    plan: str = ""
    signer: str = ""
    name: str = ""  # the patient's, which is never stored


def letter_document(
    visit: Examination, before: Examination | None, letter: Letter, pictures: Sequence[Block] = ()
) -> Document:
    each, change = assessment(visit), compare(before, visit) if before else None
    # The warnings are always printed, whatever has been edited, but only once.
    advice, findings = change_words.advice(change) if change else each.advice, letter.findings
    for line in advice:
        findings = findings.replace(line, "")
    clinic, _, address = letter.letterhead.strip().partition("\n")
    who = ", ".join(filter(None, (letter.name, visit.patient)))
    appendix = [*examination.estimate(each), *examination.ratings(each), *examination.details(each)]
    if change and (change.expressions or change.stills):
        appendix.append(Heading(f"The change since {words.day(change.before.taken_at)}"))
        appendix += [*comparison.verdicts(change), *comparison.changes(change)]
    return Document(
        clinic or "Facial nerve clinic",
        body=[
            *(Text(address, "quiet"), Gap(10)),
            Row([[Text(letter.addressee)], [Text(words.day(date.today()))]], [6, 1]),
            *(Gap(8), Text(who and f"Re: {who}", "large")),
            *warnings(advice),
            Text(findings.strip()),
            *(Gap(4), *pictures),
            *section("Plan", *[Text(letter.plan)] if letter.plan.strip() else []),
            Row([[Gap(10), Text("Yours sincerely,"), Gap(30), Text(letter.signer, "strong")]]),
        ],
        appendix=[Gap(), Text("Appendix: scores and measures", "large"), *appendix]
        if appendix
        else [],
        who=who,
        when=words.day(visit.when),
        footer=f"{visit.caveat} {examination.OWN_SIDES}",
    )


def background(side: Side | None, both_sides: bool, onset: date | None, cause: str) -> str:
    """Such as "Facial palsy on the left since 3 Jan 2025 (Bell's palsy)."."""
    where = " on both sides" if both_sides else f" on the {side}" if side else ""
    since = f" since {words.day(onset)}" if onset else ""
    about = f"{where}{since}{f' ({cause})' if cause else ''}"
    return about and f"Facial palsy{about}."


def summary(
    visit: Examination,
    before: Examination | None = None,
    about: str = "",
    answers: Sequence[Answers] = (),
) -> str:
    """Paragraphs, with a blank line between them. The clinician's own scores come before ours."""
    each, change = assessment(visit), compare(before, visit) if before else None
    seen = f"Seen on {words.day(visit.when)}." if visit.when else ""
    scored = [
        f"{words.rater(rating.rater)} scored {words.scores(rating)}."
        for rating in each.ratings
        if rating.entries.scored
    ]
    asked = [a for a in answers if a.day == visit.day and a.totals and not visit.undated]
    today = [t for t in visit.treatments if t.day == visit.day]
    given = [*map(words.treatment, today), *filter(None, [visit.entries.treatment])]
    paragraphs = [
        change_words.advice(change) if change else each.advice,
        [about, seen, *scored, *(f"The patient's own totals: {words.answers(a)}." for a in asked)],
        list(_findings(visit, each)) if visit.asked else [],
        _since(change) if change else [],
        [f"Treatment on the day: {'; '.join(given)}.", *map(words.particulars, today)]
        if given
        else [],
        [f"Millimetres and estimates are from Hemiface. {visit.caveat}"] if visit.asked else [],
    ]
    return "\n\n".join(filter(None, (" ".join(filter(None, each)) for each in paragraphs)))


def _findings(visit: Examination, each: Assessment) -> Iterator[str]:
    """All as measured on the day, even where the grade takes an injected side from before."""
    performance, side = visit.performance, each.affected
    if visit.in_doubt or not performance.peaks:
        yield from (f"{words.sentence(reason)}." for reason in each.reasons)
        yield each.reason
        return
    offsets = {region: performance.rest_offset_mm(region, side or "left") for region in REGIONS}
    uneven = [
        f"the {side} {what} {abs(mm):.0f} mm {more if mm > 0 else less}"
        for region, (what, more, less) in _AT_REST.items()
        if side and abs(mm := offsets[region]) >= REGION_TABLE[region].noticed_mm
    ]
    yield f"At rest {', and '.join(uneven)}." if uneven else ""
    yield _movement(visit, "brow", side)
    yield _closure(visit)
    yield _movement(visit, "mouth", side)
    triggers: dict[str, list[str]] = {}
    for found in each.involuntary:
        kind = _SYNKINESIS.get(found.region, found.region)
        triggers.setdefault(kind, []).append(POSE_NAMES[found.trigger])
    if kinds := [f"{kind} synkinesis with {', '.join(poses)}" for kind, poses in triggers.items()]:
        yield f"On the {each.scored_side} there is {'; and '.join(kinds)}."
    if each.house_brackmann and not each.clinician.house_brackmann:
        yield f"The camera's estimate is {each.headline}."
    elif not each.house_brackmann and not each.clinician.scored:
        yield "The camera gives no grade." if each.withheld == "central" else each.reason


def _movement(visit: Examination, region: Region, side: Side | None) -> str:
    travel, what = visit.performance.travel(region), _MOVEMENTS[region]
    if isnan(sum(travel.mm)):
        return f"{what} was not assessed."
    injected = [each.side for each in visit.treated if each.region == region]
    if side is None or other(side) in injected:  # there is no healthy side to hold it against
        left, right = (
            f"{max(mm, 0):.1f} mm on the {s}" + (", which was injected" if s in injected else "")
            for s, mm in zip(SIDES, travel.mm, strict=True)
        )
        return f"{what} is {left}, and {right}."
    degree = next(
        (said for least, said in _DEGREES.items() if travel.share(side) >= least), "absent"
    )
    own_mm, twin_mm = (max(mm, 0) for mm in own_and_other(travel.mm, side))
    return f"{what} is {degree} on the {side} ({own_mm:.1f} against {twin_mm:.1f} mm)."


def _closure(visit: Examination) -> str:
    peaks, said, seen = visit.performance.peaks, [], set()
    for place, side in enumerate(SIDES):
        gaps = {how: peaks[m].fissure_mm[place] for m, how in _CLOSURES.items() if m in peaks}
        gaps = {how: mm for how, mm in gaps.items() if not isnan(mm)}
        if not gaps:
            said.append(f"Closure of the {side} eye was not assessed.")
        elif not all(map(is_shut, gaps.values())):
            left = (
                f"{'none' if is_shut(mm) else f'{mm:.1f} mm'} {how}" for how, mm in gaps.items()
            )
            said.append(f"Lagophthalmos on the {side}: {', and '.join(left)}.")
        seen |= set(gaps)
    only = f" {seen.pop()}" if len(seen) == 1 else ""
    return " ".join(said) or f"Both eyes close fully{only}."


def _since(change: Comparison) -> list[str]:
    since = words.day(change.before.taken_at) if change.before.taken_at else "the earlier visit"
    lines = []
    if change.scores:
        lines.append(f"Since {since}: {change_words.clinicians(change)}.")
    if change.verdict:
        way = _WAYS.get(change_words.verdict(change), f"a change for the {change.verdict}")
        lines.append(f"The camera finds {way} since {'then' if change.scores else since}.")
    lines += map(change_words.overcorrection, change.overcorrected)
    lines += map(change_words.still, change.stills)
    for each in change.treatments:
        lines += [f"On {words.day(each.day)}: {words.treatment(each)}.", words.particulars(each)]
    return lines + [line for each in change.checkup for line in _effect(each)]


def _effect(each: RegionEffect) -> Iterator[str]:
    if not isnan(sum(each.synkinesis_mm)):
        old, new = map(number, each.synkinesis_mm)
        yield f"Synkinesis of the {each.side} {each.region} went from {old} to {new} mm."
    if each.weaker:
        was, now = map(number, each.movement_mm)
        what = _MOVES.get(each.region or "", "eye's gap on closure")
        why = "the injections can explain" if each.expected else "no injection explains"
        yield f"The {each.side} {what} went from {was} to {now} mm, which {why}."
