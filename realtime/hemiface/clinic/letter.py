"""A visit in plain sentences, for a letter. The clinician's own scores come before ours."""

from collections.abc import Sequence
from datetime import date
from math import isnan

from hemiface.clinic import change_words, words
from hemiface.clinic.logic.checkup import RegionEffect
from hemiface.clinic.logic.course import Answers
from hemiface.clinic.logic.record import Examination
from hemiface.clinic.results.assessment import assessment
from hemiface.clinic.results.comparison import Comparison, compare
from hemiface.vocabulary import Side

_MOVES = {"brow": "brow's raise", "mouth": "corner's smile"}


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
    """Paragraphs, with a blank line between them."""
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
    estimate = each.reason
    if each.withheld == "central":
        estimate = "The camera gives no grade."  # the warning has said why
    elif each.house_brackmann:
        estimate = f"The camera's estimate is {each.headline}."
    findings = [f"The {reason}." for reason in each.reasons if not reason.startswith("even ")]
    paragraphs = [
        change_words.advice(change) if change else each.advice,
        [about, seen, *scored, *(f"The patient's own totals: {words.answers(a)}." for a in asked)],
        _since(change) if change else [],
        [estimate, *findings] if visit.asked else [],
        [f"Treatment on the day: {'; '.join(given)}."] if given else [],
        [f"Millimetres and estimates are from Hemiface. {visit.caveat}"] if visit.asked else [],
    ]
    return "\n\n".join(filter(None, (" ".join(filter(None, each)) for each in paragraphs)))


def _since(change: Comparison) -> list[str]:
    since = words.day(change.before.taken_at) if change.before.taken_at else "the earlier visit"
    lines = []
    if change.scores:
        lines.append(f"Since {since}: {change_words.clinicians(change)}.")
    if change.verdict:
        way = {"Similar": "no clear change", "Mixed": "a mixed change"}.get(
            change_words.verdict(change), f"a change for the {change.verdict}"
        )
        lines.append(f"The camera finds {way} since {'then' if change.scores else since}.")
    lines += map(change_words.still, change.stills)
    lines += [f"On {words.day(each.day)}: {words.treatment(each)}." for each in change.treatments]
    return lines + [line for each in change.checkup for line in _effect(each)]


def _effect(each: RegionEffect) -> list[str]:
    lines = []
    if not isnan(sum(each.synkinesis_mm)):
        old, new = each.synkinesis_mm
        lines.append(
            f"Synkinesis of the {each.side} {each.region} went from {old:.1f} to {new:.1f} mm."
        )
    if each.weaker:
        was, now = (f"{mm:.1f}".replace("-", "−") for mm in each.movement_mm)
        what = _MOVES.get(each.region or "", "eye's gap on closure")
        why = "the injections can explain" if each.expected else "no injection explains"
        lines.append(f"The {each.side} {what} went from {was} to {now} mm, which {why}.")
    return lines
