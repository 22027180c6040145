"""A monitor's state in plain words, for the window and the terminal alike."""

from math import isnan, nan
from typing import TYPE_CHECKING, Literal, NamedTuple

from hemiface.face.analysis.result import Result
from hemiface.face.grading import words
from hemiface.face.grading.estimate import Grade
from hemiface.language import tr
from hemiface.live.capture.clock import SLOW_FPS
from hemiface.vocabulary import ADVICE, MOVEMENT_WORDS, REGIONS, ROMAN, SIDES, Region, Side

if TYPE_CHECKING:
    from hemiface.bus.client import Client

Tone = Literal["calm", "flag", "blind"]
NOTHING = "–"


class Headline(NamedTuple):
    title: str
    detail: str = ""
    tone: Tone = "calm"


def number(value: float, digits: int = 1, unit: str = "") -> str:
    if isnan(value):
        return NOTHING
    return f"{round(value, digits) + 0.0:.{digits}f}{unit}".replace("-", "−")


def clock(t_s: float) -> str:
    minutes, seconds = divmod(int(t_s), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def measured(client: "Client") -> Result | None:
    """The result, if its numbers may be shown."""
    result = client.result
    return result if result and result.measures.status == "ok" and not result.frozen else None


def headline(client: "Client") -> Headline:
    result, state = client.result, client.heartbeat.state
    if state == "ended":
        return Headline("Monitoring has ended", "Nothing is being measured", "blind")
    if result is None:
        if state == "starting" and client.sample is None:
            return Headline("Starting", "Nothing is measured yet", "blind")
        if client.lost:
            return Headline("Stale: the monitor is not answering", "Check that it runs", "blind")
        return Headline("Stale: no new pictures", "Check the camera", "blind")
    if result.measures.status != "ok":
        return Headline(*ADVICE[result.measures.status], "blind")
    if result.frozen:
        return Headline("The picture has frozen", "Check the connection", "blind")
    if result.flags:
        others = "; ".join(flag.describe() for flag in result.flags[:-1])
        return Headline(result.flags[-1].describe(), others or "Involuntary movement", "flag")
    hidden = _hidden(result) or slow_camera(client)
    if not result.rest_known:
        return Headline("Learning the resting face", hidden or "Relax, and look at the camera")
    if result.movement in (None, "rest"):
        return Headline("Watching", hidden or "No movement under way")
    return Headline(MOVEMENT_WORDS[result.movement or "rest"].capitalize(), hidden or "Movement")


def slow_camera(client: "Client") -> str:
    """Webcams halve their rate in dim light, which loses blinks and delays flags."""
    beat = client.heartbeat
    slow = beat.source.startswith("camera") and beat.fps < SLOW_FPS
    return tr("Slow camera: add light, or close other programs") if slow else ""


def _hidden(result: Result) -> str:
    for side, statuses in zip(SIDES, result.measures.sight, strict=True):
        for region, status in zip(REGIONS, statuses, strict=True):
            if status != "ok":
                reason, remedy = ADVICE[status]
                return f"{side.capitalize()} {region}: {reason.lower()}. {remedy}"
    return ""


def excursion(result: Result | None, side: Side, region: Region) -> float | str:
    """Millimetres from rest, or why there are none."""
    if result is None:
        return NOTHING
    status = result.measures.seen(side, region)
    if status != "ok":
        return ADVICE[status][0]
    value_mm: float = getattr(getattr(result, side), f"{region}_mm")
    return NOTHING if isnan(value_mm) else value_mm


def affected(result: Result | None) -> str:
    if result is None:
        return ""
    if result.affected is None:
        return (
            "Affected side: none found"
            if result.grade.house_brackmann
            else "Affected side: not known"
        )
    return f"Affected side: {result.affected}{' (inferred)' if result.affected_inferred else ''}"


def blinks(result: Result | None) -> str:
    left, right = result.blinks.per_minute if result else (nan, nan)
    return f"Blinks a minute: right {number(right, 0)}, left {number(left, 0)}"


def grade_detail(grade: Grade) -> str:
    if grade.house_brackmann is None:
        return words.reason(grade)
    side = "Neither side weak" if grade.house_brackmann == 1 else "No side is clearly weak"
    if grade.affected:
        side = f"{grade.affected.capitalize()} side weak"
    return f"{side}. {words.narrowing(grade)}" if grade.needs else side


def grade_line(grade: Grade) -> str:
    numeral = grade.house_brackmann and ROMAN[grade.house_brackmann - 1]
    title = f"Provisional House-Brackmann {numeral}." if numeral else "No grade."
    return f"{title} {grade_detail(grade)}"


def strip(client: "Client", latency_ms: float) -> str:
    beat = client.heartbeat
    if client.result is None:
        return ""
    parts = (
        number(beat.fps, 0, " fps"),
        f"latency {number(latency_ms, 0, ' ms')}",
        f"{beat.skipped} skipped",
        f"inference on {beat.device.upper()}",
    )
    return "   ·   ".join(parts)
