"""A patient's treatments and questionnaires, among their entries."""

from datetime import date

from msgspec.structs import replace

from hemiface.clinic.logic.course import Answers
from hemiface.clinic.logic.treatment import MOST_INJECTIONS, SETS_IN_DAYS, Treatment
from hemiface.errors import HemifaceError
from hemiface.store.log import new_id, typed
from hemiface.store.patients import editing, log_of
from hemiface.vocabulary import REGIONS, SIDES, Region, Side


def treatments_of(code: str) -> list[Treatment]:
    """By date. One that cannot be read is an error, since it decides what is warned of."""
    kept = log_of(code).under("treatment/").items()
    found = (replace(typed(value, Treatment), key=key) for key, value in kept)
    return sorted(found, key=lambda each: (each.day, each.key))


def last_injections(code: str, before: date) -> Treatment | None:
    earlier = (each for each in reversed(treatments_of(code)) if each.day < before)
    return next((each for each in earlier if each.injections), None)


def weakening(code: str, day: date) -> tuple[tuple[Side, Region], ...]:
    """Where a toxin may still be setting in."""
    recent = [each for each in treatments_of(code) if 0 <= (day - each.day).days <= SETS_IN_DAYS]
    places = ((side, region) for side in SIDES for region in REGIONS)
    return tuple(place for place in places if any(each.weakens(*place) for each in recent))


def save_treatment(code: str, treatment: Treatment) -> Treatment:
    """With a key, it replaces that one."""
    if treatment.injections and not treatment.product.strip():
        raise HemifaceError("Name the product: the units of one are not those of another.")
    if len(treatment.injections) > MOST_INJECTIONS:
        raise HemifaceError(f"These are over {MOST_INJECTIONS} injections: check them.")
    treatment = replace(treatment, key=treatment.key or new_id()[:12])
    with editing(code) as log:
        log.change(f"treatment/{treatment.key}", treatment)
    return treatment


def delete_treatment(code: str, treatment: Treatment) -> None:
    with editing(code) as log:
        log.change(f"treatment/{treatment.key}", None)


def answers_of(code: str) -> list[Answers]:
    """By date."""
    days: dict[str, dict] = {}
    for name, total in sorted(log_of(code).under("answers/").items()):
        day, _, scale = name.partition("/")
        days.setdefault(day, {"day": day})[scale] = total
    return [typed(each, Answers) for each in days.values()]


def save_answers(code: str, answers: Answers) -> None:
    """They replace that day's. With no total, that day is deleted."""
    with editing(code) as log:
        prefix = f"answers/{answers.day}/"
        log.write(prefix, log.read(prefix, Answers, day=answers.day), answers)
