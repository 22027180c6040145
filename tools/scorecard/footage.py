"""Real, unscripted video of people who are presumed healthy: nothing should be found in it."""

from collections.abc import Iterator, Sequence
from typing import Any

from tools.scorecard import data
from tools.scorecard.data import Clip
from tools.scorecard.program import Analysis, Run, number
from tools.scorecard.rows import Case, Row, outcome_of, share, total

_QUICK_MOST_S = 5
_THERAPIST = "p32"  # her fingers move her face, in the exercises too
# These are about the recording, and claim nothing of the face.
_NOT_FINDINGS = {"several_faces", "mirror_changed"}


def chosen(run: Run) -> list[Clip]:
    clips = [clip for clip in data.clips() if run.wants(clip.person)]
    if not run.quick:
        return clips
    return [clip for clip in clips if clip.seconds < _QUICK_MOST_S or clip.person == "oodlbee"]


def untouched(clip: Clip) -> bool:
    return clip.person != _THERAPIST


def findings(grade: dict[str, Any]) -> list[str]:
    """What a result says that is untrue of a healthy face."""
    found = [warning for warning in grade.get("warnings", []) if warning not in _NOT_FINDINGS]
    if grade.get("affected"):
        found.append(f"weak on the {grade['affected']}")
    if (grade.get("house_brackmann") or 1) > 1:
        found.append(f"grade {grade['house_brackmann']}")
    return found


def _seen(analysis: Analysis) -> bool:
    """Silence about a clip counts only if most of it was measured."""
    return 2 * sum(line["status"] == "ok" for line in analysis.frames) > len(analysis.frames)


def _finding_case(clip: Clip, analysis: Analysis) -> Case:
    found = findings(analysis.result.get("grade", {}))
    outcome = outcome_of(answered=bool(found) or _seen(analysis), right=not found)
    return Case(clip.name, clip.person, outcome, ", ".join(found), [clip.path], clip.seconds / 2)


def _flag_case(clip: Clip, analysis: Analysis) -> Case:
    flags = [line for line in analysis.events if line["kind"] == "involuntary"]
    note = ", ".join(f"{f['label']} {f['side']} at {number(f, 'onset_s'):.0f} s" for f in flags)
    outcome = outcome_of(answered=bool(flags) or _seen(analysis), right=not flags)
    at_s = number(flags[0], "onset_s") + 0.3 if flags else 0
    return Case(clip.name, clip.person, outcome, note, [clip.path], at_s, {"flags": len(flags)})


def _grade_case(run: Run, clip: Clip) -> Case:
    grade = run.hemiface("grade", clip.path, "--json").json()
    found = findings(grade)
    outcome = outcome_of(answered=bool(found or grade.get("house_brackmann")), right=not found)
    return Case(
        clip.name, clip.person, outcome, ", ".join(found) or grade.get("reason"), [clip.path]
    )


def flag_row(title: str, analysed: Sequence[tuple[Clip, Analysis]], most: int) -> Row:
    return Row(title, [_flag_case(*each) for each in analysed], [total("flags", most)])


def rows(run: Run) -> Iterator[Row]:
    clips = chosen(run)
    analysed = list(zip(clips, run.analyze([clip.linked() for clip in clips]), strict=True))
    cases = [_finding_case(*each) for each in analysed]
    yield Row("Healthy footage: no side, warning or grade over I", cases, [share("wrong", most=0)])
    ordinary = [each for each in analysed if untouched(each[0])]
    touched = [each for each in analysed if not untouched(each[0])]
    yield flag_row("Healthy footage: no flag in ordinary behaviour", ordinary, 0)
    yield flag_row("Healthy footage: no flag with fingers on the face", touched, 2)
    complete = [clip for clip in clips if clip.kind == "exercises"]
    cases = run.each(lambda clip: _grade_case(run, clip), complete)
    yield Row("Healthy footage with the three movements: grade I", cases, [share("right", least=1)])
