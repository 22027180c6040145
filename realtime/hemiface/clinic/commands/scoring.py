"""`hemiface score` and `treat`."""

from datetime import date
from typing import Annotated

import typer
from msgspec.structs import replace

from hemiface.clinic import words
from hemiface.clinic.commands import reading
from hemiface.clinic.logic import entries as scales
from hemiface.clinic.logic.course import QUESTIONNAIRES, Answers, parse_total
from hemiface.clinic.logic.treatment import TOXIN, Treatment, parse_injection
from hemiface.clinic.storage import scores, treatments, visits
from hemiface.clinic.storage.examination import as_recorded, visits_of
from hemiface.clinic.storage.visits import check_day
from hemiface.errors import HemifaceError
from hemiface.screens.cli.output import say
from hemiface.screens.cli.recording import Patient
from hemiface.store.patients import find_patient
from hemiface.store.records import locked
from hemiface.store.session import Session

_Words = Annotated[str, typer.Option(metavar="WORDS", help="Kept as you write it.")]
_Total = Annotated[str | None, typer.Option(metavar="TOTAL", help="That questionnaire's total.")]


def score(
    visit: Annotated[
        str,
        typer.Argument(
            metavar="[VISIT]",
            help="A session's folder, or a key. With none, the visit of --date, which is made if "
            "there is none.",
        ),
    ] = "",
    patient: Patient = "",
    day: reading.Day = None,
    rater: reading.Rater = "",
    grade: Annotated[str | None, typer.Option(metavar="I-VI", help="House-Brackmann.")] = None,
    sunnybrook: Annotated[
        str | None,
        typer.Option(metavar="SCORES", help="Its 13 items, some by name, or the composite."),
    ] = None,
    eface: Annotated[
        str | None, typer.Option(metavar="SCORES", help="Its 15 items, or some by name.")
    ] = None,
    face: _Total = None,
    fdi_physical: _Total = None,
    fdi_social: _Total = None,
    saq: _Total = None,
) -> None:
    """Enter a rater's scores, or the totals of questionnaires. Our estimate is not shown."""

    def entered(old: scales.Entries) -> scales.Entries:
        if grade is not None:
            old = replace(old, house_brackmann=scales.parse_grade(grade))
        if sunnybrook is not None and sunnybrook.strip().lstrip("-").isdecimal():
            old = replace(old, sunnybrook=scales.parse_composite(sunnybrook), sunnybrook_items={})
        elif sunnybrook is not None:
            items = scales.parse_items(sunnybrook, scales.SUNNYBROOK_ITEMS)
            old = scales.with_sunnybrook_items(old, old.sunnybrook_items | items)
        if eface is not None:
            items = scales.parse_items(eface, scales.EFACE_ITEMS)
            old = replace(old, eface_items=old.eface_items | items)
        return old

    typed = zip(QUESTIONNAIRES, (face, fdi_physical, fdi_social, saq), strict=True)
    totals = {name: parse_total(name, text) for name, text in typed if text is not None}
    rated, rater = entered(scales.Entries()) != scales.Entries(), scores.rater_named(rater)
    if not (rated or totals):
        raise HemifaceError("Nothing to enter: add --help to see the options.")
    if visit and day:
        raise HemifaceError("Give a visit or --date, not both: `hemiface correct` changes a date.")
    with locked():
        if visit:
            session = Session(folder := reading.stored_visit(visit, patient))
            examination, patient = as_recorded(session), session.metadata.patient
            if totals and (session.metadata.undated or (examination and examination.undated)):
                raise HemifaceError(
                    "A questionnaire needs its day, and this visit has none: give --date."
                )
            when = (examination.taken_at if examination else session.metadata.started_at).date()
        else:
            visits.check_day(when := day.date() if day else date.today())
            found = find_patient(patient)
            known = [
                v for v in visits_of(patient)[0] if v.examination.when and v.examination.day == when
            ]
            if rated and len(known) > 1:
                keys = ", ".join(each.key for each in known)
                raise HemifaceError(f"{patient} has several visits on {when}: give one of {keys}.")
            if rated:
                folder = known[0].folder if known else visits.keep_unmeasured(found, when)
        if totals:
            code = find_patient(patient).code
            old = next(
                (each for each in treatments.answers_of(code) if each.day == when), Answers(when)
            )
            treatments.save_answers(code, answers := replace(old, **totals))
            say(f"{words.day(when)}: {words.answers(answers)}")
        if rated:
            rating = scores.rating_by(scores.read_ratings(Session(folder)), rater)
            rating = replace(rating, entries=entered(rating.entries))
            scores.save_rating(folder, rating.entries, rater)
            said = words.scores(rating) or "some items, and no total yet"
            say(f"{words.day(when)}, {words.rater(rating.rater)}: {said}")


def treat(
    code: reading.Code,
    label: Annotated[
        str,
        typer.Argument(metavar="[WORDS]", help="Such as 'Gold weight'. Not needed for a toxin."),
    ] = "",
    day: reading.Day = None,
    product: Annotated[str, typer.Option(metavar="NAME", help="Whose units these are.")] = "",
    inject: Annotated[
        list[str] | None,
        typer.Option(
            metavar="'SIDE SITE UNITS'",
            help="Such as 'right forehead 4', or 'left chin 2 (mentalis)'. The sites are "
            "forehead, glabella, eye, upper_lip, cheek, corner, lower_lip, chin and neck.",
        ),
    ] = None,
    as_last_time: Annotated[
        bool, typer.Option("--as-last-time", help="The last product, points and units again.")
    ] = False,
    batch: _Words = "",
    dilution: _Words = "",
    injector: _Words = "",
    adverse_effect: _Words = "",
    change: Annotated[
        str, typer.Option(metavar="KEY", help="Give one of the last four to that treatment.")
    ] = "",
    remove: Annotated[str, typer.Option(metavar="KEY", help="Delete that treatment.")] = "",
) -> None:
    """Record a treatment, today's unless --date is given. No dose is suggested or converted."""
    code, label, product = find_patient(code).code, reading.short(label), reading.short(product)
    typed = zip(words.PARTICULARS, (batch, dilution, injector, adverse_effect), strict=True)
    particulars = {name: reading.short(text) for name, text in typed if text}
    if key := remove or change:
        if change and (remove or label or day or product or inject or not particulars):
            raise HemifaceError(
                "--change takes only --batch, --dilution, --injector and --adverse-effect."
            )
        with locked():
            old = next((each for each in treatments.treatments_of(code) if each.key == key), None)
            if old is None:
                raise HemifaceError(
                    f"{code} has no treatment {key}: `hemiface patient` lists them."
                )
            if remove:
                treatments.delete_treatment(code, old)
            else:
                treatments.save_treatment(code, replace(old, **particulars))
        say(f"{'Deleted' if remove else 'Changed'} {words.day(old.day)}: {words.treatment(old)}")
        return
    check_day(when := day.date() if day else date.today())
    injections = tuple(map(parse_injection, inject or ()))
    if as_last_time:
        if (last := treatments.last_injections(code, when)) is None:
            raise HemifaceError(f"{code} has no earlier injections on record.")
        if product and product.casefold() != last.product.casefold():
            raise HemifaceError(
                f"Last time was {last.product}, whose units are not those of {product}."
            )
        product, injections = last.product, (*last.injections, *injections)
    if not (label or injections):
        raise HemifaceError("Nothing to record: give the treatment in words, or --inject.")
    with locked():  # or a patient who was deleted meanwhile would be made again
        given = Treatment(when, label or TOXIN, product, injections, **particulars)
        saved = treatments.save_treatment(find_patient(code).code, given)
    say(f"{saved.key}  {words.day(when)}: {words.treatment(saved)}")
