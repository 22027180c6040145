"""A validation in words, for its PDF and the terminal."""

from math import isnan

from hemiface import vocabulary
from hemiface.clinic.study.statistics import Estimate
from hemiface.clinic.study.validation import LEAST_PATIENTS, Agreement, Section, Validation
from hemiface.clinic.study.visit import Blinding
from hemiface.clinic.words import SCALE_NAMES

FEW_PATIENTS = 30  # under this, resampling gives intervals that are too narrow
BLINDINGS: dict[Blinding, tuple[str, str]] = {
    "blind": ("scored blind", "These scores were given before our estimate could be seen."),
    "seen": (
        "not blind",
        "Our estimate was not hidden when these scores were entered, so it may have swayed them.",
    ),
    "unstated": (
        "not known to be blind",
        "The table of these scores does not say whether the raters had seen our estimate.",
    ),
}
TOO_FEW = f"No figure is given for fewer than {LEAST_PATIENTS} patients."


def title(section: Section) -> str:
    return f"{SCALE_NAMES[section.scale]}, {BLINDINGS[section.blinding][0]}"


def counted(count: int, thing: str) -> str:
    return vocabulary.counted(count, thing, separator=",")


def extent(section: Section) -> str:
    visits, patients = counted(section.visits, "visit"), counted(section.patients, "patient")
    return f"{visits} of {patients}, by {counted(section.raters, 'rater')}."


def figure(estimate: Estimate | None, form: str = ".2f") -> str:
    if estimate is None or isnan(estimate.value):
        return "not defined"
    value, low, high = (format(each, f"z{form}").replace("-", "−") for each in estimate)
    return value if isnan(estimate.low) else f"{value} ({low} to {high})"


def figures(agreement: Agreement) -> dict[str, str]:
    found = {"Visits (patients)": f"{agreement.visits:,} ({agreement.patients:,})"}
    if agreement.exact:
        found |= {
            "Same grade": figure(agreement.exact, ".0%"),
            "Within one grade": figure(agreement.within_one, ".0%"),
            "Kappa, linear": figure(agreement.kappa_linear),
            "Kappa, quadratic": figure(agreement.kappa_quadratic),
        }
    form = ".2f" if agreement.exact else ".1f"
    return found | {
        "ICC": figure(agreement.icc),
        "ICC's form": f"ICC({agreement.icc_form})",
        "Mean difference": figure(agreement.differences.bias, form),
        "Lower limit": figure(agreement.differences.lower, form),
        "Upper limit": figure(agreement.differences.upper, form),
    }


def left_aside(validation: Validation) -> list[str]:
    counts = (
        (validation.unscored, "Visits that nobody scored, which are not used"),
        (validation.no_pictures, "Visits with no photo or video, used only among the raters"),
        (validation.manual, "Visits in which points were moved by hand"),
        (validation.left_out, "Files, or rows of a table, that could not be used"),
    )
    return [f"{what}: {count:,}." for count, what in counts if count]


def summary(section: Section) -> list[str]:
    lines = [f"{title(section)}: {extent(section)}"]
    compared = {"Hemiface and raters": section.ours, "Rater and rater": section.among_raters}
    shown = ("Visits (patients)", "Same grade", "Within one grade", "Kappa, quadratic", "ICC")
    for who, agreement in compared.items():
        if agreement:
            lines.append(f"  {who}")
            lines += [f"    {k:<20}{v}" for k, v in figures(agreement).items() if k in shown]
    if section.withheld:
        lines.append(f"  No estimate for {counted(sum(section.withheld.values()), 'visit')}.")
    return lines if any(compared.values()) else [*lines, f"  {nothing(section)}"]


def nothing(section: Section) -> str:
    """Why a section has no figures."""
    if section.scale == "eface":
        return f"We estimate no eFACE total, so it needs two raters of the same visits. {TOO_FEW}"
    return f"Too few have both a score and an estimate. {TOO_FEW}"
