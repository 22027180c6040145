"""Reading a day as people type it."""

import re
from datetime import date, datetime, timedelta

from dateutil.parser import parse
from dateutil.relativedelta import relativedelta

from hemiface.errors import HemifaceError

_DAYS_AGO = {"today": 0, "yesterday": 1}
_EARLIEST_YEAR = 1900


def read_day(text: str, today: date) -> date:
    """Never a day to come, and never a guess: 3/4/2025 is two different days in two countries."""
    text = " ".join(text.casefold().split())
    try:
        readings = sorted(_readings(text, today))
    except (ValueError, OverflowError):
        readings = []
    if not readings or readings[0].year < _EARLIEST_YEAR:
        raise HemifaceError(f"“{text}” is not a day. Type it as 3 Mar 2025.")
    past = [day for day in readings if day <= today]
    if not past:
        raise HemifaceError(f"{_in_words(readings[0])} is still to come.")
    if len(past) > 1:
        either = " or ".join(map(_in_words, past))
        raise HemifaceError(f"“{text}” could be {either}. Type the month's name.")
    return past[0]


def _readings(text: str, today: date) -> set[date]:
    if text in _DAYS_AGO:
        return {today - timedelta(days=_DAYS_AGO[text])}
    if ago := re.fullmatch(r"(\d+) ?(day|week|month|year)s? ago", text):
        return {today - relativedelta(**{f"{ago[2]}s": int(ago[1])})}
    if re.match(r"\d{4}", text):  # the year first is followed by the month everywhere
        return {_whole(text, today, dayfirst=False)}
    if re.match(r"\d+\.", text):  # and with dots, the day comes first
        return {_whole(text, today, dayfirst=True)}
    return {_whole(text, today, dayfirst) for dayfirst in (True, False)}


def _whole(text: str, today: date, dayfirst: bool) -> date:
    """The parser fills in what is missing from a default, so two defaults show what that is."""
    first, second = (
        parse(text, default=default, dayfirst=dayfirst, ignoretz=True).date()
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    if (first.month, first.day) != (second.month, second.day):
        raise ValueError(text)
    if first.year == second.year:
        return first
    this_year = first.replace(year=today.year)
    return this_year if this_year <= today else first.replace(year=today.year - 1)


def _in_words(day: date) -> str:
    return f"{day.day} {day:%b %Y}"
