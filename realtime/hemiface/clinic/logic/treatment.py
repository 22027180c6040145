"""A treatment, and the places at which a toxin was injected. No dose is ever worked out here."""

import re
import unicodedata
from collections import Counter
from datetime import date
from math import dist
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from hemiface.errors import HemifaceError
from hemiface.vocabulary import SIDES, Region, Side

Site = Literal[
    "forehead", "glabella", "eye", "upper_lip", "cheek", "corner", "lower_lip", "chin", "neck"
]
TOXIN = "Botulinum toxin"  # the label of injections that were given no other

# Chosen: a toxin acts for three to four months, and seldom for more than six. It has had its whole
# effect within three weeks, so what is lost after that is not its doing.
ACTS_DAYS, SETS_IN_DAYS = 180, 21
# These catch typing mistakes, and are no clinical limit on a dose.
MOST_UNITS, MOST_INJECTIONS = 1000.0, 200


class SiteRow(NamedTuple):
    places_mm: tuple[tuple[float, float], ...]  # on the average face: outward, and up from the eyes
    # What it is expected to weaken. Spread to a neighbour is left unexplained, and so is warned of.
    weakens: Region | None
    region: Region | None  # where its effect on synkinesis shows; the camera does not see the neck


SITE_TABLE: dict[Site, SiteRow] = {
    "forehead": SiteRow(((32, 48), (10, 52), (54, 40)), "brow", "brow"),
    "glabella": SiteRow(((9, 21), (4, 6)), None, "brow"),
    "eye": SiteRow(((54, 1), (36, 10), (34, -11), (62, 10)), "eye", "eye"),
    "upper_lip": SiteRow(((15, -52), (17, -30)), "mouth", "mouth"),
    "cheek": SiteRow(((42, -38), (52, -58), (58, -26)), "mouth", "cheek"),
    "corner": SiteRow(((33, -70), (36, -86)), "mouth", "mouth"),
    "lower_lip": SiteRow(((16, -84),), None, "mouth"),
    "chin": SiteRow(((8, -102), (22, -104)), None, "chin"),
    "neck": SiteRow(((28, -150), (10, -130), (40, -112), (54, -92)), None, None),
}


class Injection(Struct, frozen=True):
    side: Side
    site: Site
    units: Annotated[float, Meta(gt=0, le=MOST_UNITS)]  # of its treatment's own product
    out_mm: float  # where it is marked on the drawing, as in `SiteRow`
    up_mm: float
    muscle: str = ""


class Treatment(Struct, frozen=True):
    day: date
    label: str
    product: str = ""
    injections: Annotated[tuple[Injection, ...], Meta(max_length=MOST_INJECTIONS)] = ()
    key: str = ""  # of its file; empty for one that is not stored
    batch: str = ""
    dilution: str = ""  # as the injector wrote it: nothing is worked out from it
    injector: str = ""
    adverse_effect: str = ""

    def units(self, side: Side | None = None) -> float:
        return round(sum(each.units for each in self.injections if side in (None, each.side)), 3)

    def by_site(self) -> dict[tuple[Side, Site], float]:
        """The right side first, and each from the top down."""
        totals: Counter[tuple[Side, Site]] = Counter()
        for each in self.injections:
            totals[each.side, each.site] += each.units  # type: ignore[assignment]
        keys = ((side, site) for side in reversed(SIDES) for site in SITE_TABLE)
        return {key: round(totals[key], 3) for key in keys if key in totals}

    def weakens(self, side: Side, region: Region) -> bool:
        return any(
            each.side == side and SITE_TABLE[each.site].weakens == region
            for each in self.injections
        )

    def acts_on(self, day: date) -> bool:
        """Whether the treatment may be acting on a day. A visit on the day of treatment shows the
        face before it."""
        return 0 < (day - self.day).days <= ACTS_DAYS


def injection_at(x_mm: float, up_mm: float, units: float) -> Injection:
    """`x_mm` is toward the patient's left."""
    place = abs(x_mm), up_mm
    site = min(SITE_TABLE, key=lambda s: min(dist(place, each) for each in SITE_TABLE[s].places_mm))
    return Injection("left" if x_mm > 0 else "right", site, units, *place)


def parse_units(text: str) -> float:
    """Three decimals are refused, since 1,000 could be one unit or a thousand."""
    plain = unicodedata.normalize("NFKC", text).strip().lower()
    found = re.fullmatch(r"([0-9]{1,4}(?:[.,][0-9]{1,2})?|[.,][0-9]{1,2}) *(?:u|units?)?", plain)
    if found and 0 < (units := float(found[1].replace(",", "."))) <= MOST_UNITS:
        return units
    raise HemifaceError(f"“{text[:20]}” is not a number of units: write it as 2.5.")


def parse_injection(text: str) -> Injection:
    """Such as "right forehead 4" or "Left lower lip 2,5 U (depressor labii)"."""
    where, _, muscle = text.lower().partition("(")
    found = re.fullmatch(r"\s*(left|right)[\s_-]+([a-z][a-z _-]*?)[\s:=]+([0-9.,].*)", where)
    site = found and "_".join(re.split(r"[ _-]+", found[2]))
    for known, row in SITE_TABLE.items():
        if found and site == known:
            side: Side = "left" if found[1] == "left" else "right"
            named = " ".join(muscle.rstrip().removesuffix(")").split())
            return Injection(side, known, parse_units(found[3]), *row.places_mm[0], named)
    raise HemifaceError(
        f"“{text[:60]}” is not an injection: write left or right, one of {', '.join(SITE_TABLE)}, "
        "and the units, as “right forehead 4”."
    )


def parse_treatment(text: str) -> Treatment:
    """Such as "2025-03-14 Botulinum toxin". Year first, since 01/02 could be either of two days."""
    pattern = r"\s*(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:(?:\s*[:,]|=|\s)(.*))?"
    found = re.fullmatch(pattern, text, re.DOTALL)
    try:
        if found and int(found[1]) >= 1900:
            day = date(int(found[1]), int(found[2]), int(found[3]))
            return Treatment(day, (found[4] or "").strip() or "Treatment")
    except ValueError:
        pass
    raise HemifaceError(
        f"The treatment “{text}” has no date first: write it as 2025-03-14 Botulinum toxin."
    )
