"""Whether `grade` and `monitor` run to the end of every real clip, and find nothing in it; whether
they and `analyze` end on the made patients; and whether a side that is given brings false flags.

The monitor plays a video at its own rate, so this takes as long as the footage.
"""

from collections.abc import Iterable, Iterator

from tools.patients import sittings
from tools.scorecard.data import Clip
from tools.scorecard.footage import chosen, findings, flag_row, untouched
from tools.scorecard.marked import SIDES
from tools.scorecard.program import Run
from tools.scorecard.rows import Case, Row, outcome_of, share


def _case(run: Run, clip: Clip, *command: str) -> Case:
    answer = run.hemiface(*command, clip.path, "--json")
    ended, result = answer.status == 0 and not answer.crashed, answer.json()
    found = findings(result.get("grade", result))
    note = ", ".join(found) if ended else answer.err.strip()[-120:]
    outcome = outcome_of(answered=ended, right=not found)
    return Case(clip.name, clip.person, outcome, note, [clip.path], clip.seconds / 2)


def _row(run: Run, *command: str) -> Row:
    cases = run.each(lambda clip: _case(run, clip, *command), chosen(run))
    title = f"Healthy footage: `{command[0]}` ends, and finds nothing"
    return Row(title, cases, [share("right", least=1)])


def _patients(run: Run) -> Iterator[Row]:
    made = *sittings.examinations(), *sittings.practices(), *sittings.synkineses()
    films = [film for film in made if run.wants(film.truth.person)][:: 10 if run.quick else 1]
    videos = [film.video() for film in films]

    def row(command: str, ended: Iterable[bool]) -> Row:
        cases = [
            Case(film.name, film.truth.person, outcome_of(answered=each, right=True))
            for film, each in zip(films, ended, strict=True)
        ]
        return Row(f"Made patients: `{command}` ends", cases, [share("right", least=1)])

    def ends(*command: str) -> list[bool]:
        answers = run.each(lambda video: run.hemiface(*command, video, "--json"), videos)
        return [bool(answer.json()) and not answer.crashed for answer in answers]

    analyses = zip(films, run.analyze(videos), strict=True)
    yield row("analyze", [len(each.frames) == len(film.shots) for film, each in analyses])
    yield row("grade", ends("grade"))
    yield row("monitor", ends("monitor", "--headless"))


def rows(run: Run) -> Iterator[Row]:
    clips = [clip for clip in chosen(run) if untouched(clip)]
    for side in SIDES:
        analyses = run.analyze([clip.linked() for clip in clips], "--affected", side)
        title = f"Healthy footage: no flag with the {side} side given"
        yield flag_row(title, list(zip(clips, analyses, strict=True)), 0)
    yield _row(run, "grade")
    yield _row(run, "monitor", "--headless")
    yield from _patients(run)
