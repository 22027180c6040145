"""A stay's log and its handover, in words."""

from hemiface.bedside.logic.advisory import (
    Action,
    BedQuestion,
    EndReason,
    LogEntry,
)
from hemiface.bedside.logic.history import HANDOVER_MINUTES, Handover
from hemiface.bedside.words import PART_WORDS, SEEN_WORDS, age, measured, title, verdict

_ACTION_WORDS: dict[Action, str] = {
    "started": "Watch began",
    "restarted": "Watch carried on after a break",
    "baseline_taken": "Baseline taken",
    "baseline_retaken": "New baseline asked for",
    "confirmed": "Confirmed",
    "raised": "",
    "acknowledged": "Acknowledged",
    "snoozed": "Paused",
    "reminded": "Still waiting",
    "worsened": "Worse",
    "cleared": "Cleared",
    "paused": "Paused for care or privacy",
    "resumed": "Resumed",
    "switched_off": "Switched off",
    "switched_on": "Switched on",
    "new_patient": "New patient",
    "clock_changed": "The machine's clock was changed",
    "picture_changed": "The picture changed size",
    "camera_changed": "The camera or its mirroring changed, so the baseline was set aside",
    "state_lost": "The saved baseline could not be read",
    "gap": "Not watched: the computer was asleep, or the watch was not running",
    "check_started": "Check started",
    "checked": "Check",
    "another_face": "Another face in view: nothing measured",
    "found_again": "The patient is in view again",
}
_ANSWER_WORDS: dict[BedQuestion, str] = {
    "same_patient": "the same patient",
    "camera_changed": "the new baseline is their usual face",
    "state_lost": "the new baseline is their usual face",
    "look": "the mouth is as usual in a new posture",
    "uneven": "the uneven mouth is known",
    "still_off": "parts stay switched off",
}
_REASON_WORDS: dict[EndReason, str] = {
    "resolved": "it has gone",
    "acknowledged": "answered, and not showing",
    "replaced": "another took its place",
    "paused": "the watch was paused",
    "switched_off": "that part was switched off",
    "baseline_retaken": "a new baseline",
    "new_patient": "a new patient",
    "stopped": "the watch was stopped",
}


def entry(each: LogEntry) -> str:
    action = _ACTION_WORDS[each.action]
    if each.minutes is not None:
        action += f", {each.minutes:g} min"
    about = (
        title(each.advisory.finding)
        if each.advisory
        else PART_WORDS[each.part]
        if each.part
        else ""
    )
    if each.question:
        about = _ANSWER_WORDS[each.question]
    if each.check:
        about = f"{verdict(each.check)}. {measured(each.check)}"
    seen = SEEN_WORDS[each.seen] if each.seen else ""
    who = ", ".join(filter(None, (each.initials, each.by and f"from {each.by}")))
    why = _REASON_WORDS[each.reason] if each.reason else who
    said = ": ".join(filter(None, (action, about))) + (f" ({why})" if why else "")
    return ". ".join(filter(None, (said, seen, each.note)))


def summary(handover: Handover, patient: str) -> str:
    hours, minutes = divmod(round(sum(each.seen_s for each in handover.minutes) / 60), 60)
    measured = f"{hours} h {minutes} min" if hours else f"{minutes} min"
    if handover.examined_ago_s is not None:
        examined = f"{age(handover.examined_ago_s)} ago"
    else:
        examined = "none on this machine" if patient else "not known without a code"
    return (
        f"Measured {measured} of {age(min(handover.now_s, 60 * HANDOVER_MINUTES))}; "
        f"the rest is hatched.   Last examination: {examined}."
    )
