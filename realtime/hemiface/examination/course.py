"""A patient's visits and treatments over time."""

import re
from collections.abc import Iterable
from datetime import date

from msgspec import Struct

from hemiface.errors import HemifaceError
from hemiface.examination.record import Examination


class Treatment(Struct, frozen=True, order=True):
    day: date
    label: str


def parse_treatment(text: str) -> Treatment:
    """Such as "2025-03-14 Botulinum toxin". Year first, since 01/02 could be either of two days."""
    found = re.fullmatch(r"\s*(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[\s:=,]+(.*))?", text, re.DOTALL)
    try:
        if found and int(found[1]) >= 1900:
            day = date(int(found[1]), int(found[2]), int(found[3]))
            return Treatment(day, (found[4] or "").strip() or "Treatment")
    except ValueError:
        pass
    raise HemifaceError(
        f"The treatment “{text}” has no date first: write it as 2025-03-14 Botulinum toxin."
    )


def treatments(visits: Iterable[Examination], others: Iterable[Treatment] = ()) -> list[Treatment]:
    """Those entered at visits, and `others`, by date."""
    entered = (Treatment(v.taken_at.date(), v.entries.treatment) for v in visits)
    return sorted({each for each in (*entered, *others) if each.label})
