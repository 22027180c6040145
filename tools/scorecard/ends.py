"""Whether `grade` and `monitor` run to the end of every real clip, and find nothing in it; and
whether a side that is given, as a patient's is, brings false flags.

The monitor plays a video at its own rate, so this takes as long as the footage.
"""

from collections.abc import Iterator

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


def rows(run: Run) -> Iterator[Row]:
    clips = [clip for clip in chosen(run) if untouched(clip)]
    for side in SIDES:
        analyses = run.analyze([clip.linked() for clip in clips], "--affected", side)
        title = f"Healthy footage: no flag with the {side} side given"
        yield flag_row(title, list(zip(clips, analyses, strict=True)), 0)
    yield _row(run, "grade")
    yield _row(run, "monitor", "--headless")
