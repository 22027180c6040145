"""The nights of `bed`, played to `bedside` at their own pace. It takes about half an hour."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tools.patients.film import Film
from tools.scorecard import bed
from tools.scorecard.program import Run
from tools.scorecard.rows import Row

_BEDS_A_CORE = 4


def _watched(run: Run, film: Film) -> bed.Watched:
    """The bed's clock begins within a second of the video's."""
    said = run.hemiface("bedside", film.video(), "--bed", film.name, "--headless", "--json").json()
    review = said.get("modes", {}).get("bedside", {}).get("review", {})
    advisories = [
        (each["finding"]["label"], each["finding"]["side"], each["raised_s"])
        for each in review.get("advisories", ())
    ]
    return bed.Watched(film, review, advisories, bool(said.get("measured")))


def _ward(run: Run, films: list[Film]) -> list[bed.Watched]:
    for film in films:
        film.video()  # on one thread
    with ThreadPoolExecutor(_BEDS_A_CORE * run.jobs) as pool:
        return list(pool.map(partial(_watched, run), films))


def rows(run: Run) -> Iterator[Row]:
    return bed.rows(run, _ward, "Live bed")
