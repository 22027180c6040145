"""A bed's state in plain words, for every screen and the terminal alike."""

import time
from datetime import datetime
from math import isnan, nan
from typing import Literal, NamedTuple

from hemiface.bedside.logic.advisory import (
    PATIENT_LABELS,
    Advisory,
    Fault,
    Finding,
    NurseFinding,
    WatchedPart,
)
from hemiface.bedside.logic.board import ASSESS_WITHIN_S
from hemiface.bedside.logic.check import Check, CheckPrompt
from hemiface.bedside.logic.droop import UNEVEN_MM
from hemiface.bedside.logic.history import HANDOVER_MINUTES
from hemiface.bedside.logic.state import BedState, Mishap, Shortfall
from hemiface.screens.wording import NOTHING, number
from hemiface.vocabulary import ADVICE, Pair, Region

Tone = Literal["calm", "droop", "eye", "blind", "question", "paused", "attended", "good"]
_SAME_TIME_S = 120.0  # rest and movement that were seen unchanged this close together get one time
_AS_AT_BASELINE_MM = 1.7

PART_WORDS: dict[WatchedPart, str] = {
    "left_eye": "left eye",
    "right_eye": "right eye",
    "mouth": "mouth",
}
FAULT_WORDS: dict[Fault, tuple[str, str]] = {
    "camera_gone": ("Camera gone", "Check its cable or network. It reconnects by itself."),
    "frozen_picture": ("Frozen picture", "The camera repeats one picture. Switch it off and on."),
    "too_dark": ("Too dark", "Add light on the face, and check that the lens is clear."),
    "covered": ("Covered", "Uncover the face or the lens, or switch a dressed part off."),
    "no_face": ("No face", "Check the patient, and point the camera at their face."),
    "poor_view": ("Poor view", "Move the camera to see the whole face, near and sharp."),
    "too_slow": ("Camera too slow", "Blinks need 5 frames a second: add light, or raise its rate."),
}
SEEN_WORDS: dict[NurseFinding | None, str] = {
    None: "Not assessed yet",
    "as_usual": "Found as usual",
    "changed": "Found changed",
}
SHORTFALL_WORDS: dict[Shortfall, str] = {
    "undelivered": "Message not delivered",
    "mute": "No sound at the bed",
    "may_sleep": "Computer may go to sleep",
    "sides_unchecked": "Left and right not checked",
    "too_far": "Camera too far away",
}
_PROMPT_WORDS: dict[CheckPrompt, str] = {
    "rest": "Say: look at me, and relax your face",
    "smile": "Say: smile, and then relax",
    "brows": "Say: raise your eyebrows, then relax",
    "eyes": "Say: shut your eyes, then open them",
}
_WEAKNESS_WORDS: dict[Region, str] = {
    "mouth": "mouth corner moves less",
    "brow": "brow rises less",
    "eye": "eye shuts less",
}
_CHECK_WORDS: dict[Region, str] = {"mouth": "smile", "brow": "brows", "eye": "eyes"}
MISHAP_WORDS: dict[Mishap, str] = {
    "restarted": "Restarted",
    "clock_changed": "Clock changed",
    "picture_changed": "Picture resized",
    "unsupervised": "Supervisor hung",
}


class Words(NamedTuple):
    title: str
    detail: str = ""
    tone: Tone = "calm"


class Clock(NamedTuple):
    origin_at: float  # Unix seconds when the bed's clock read zero

    def __call__(self, t_s: float) -> str:
        at = self.origin_at + t_s
        if not 0 < at < 2**32:  # one bed's wrong number must not stop a ward's screen
            return NOTHING
        long_ago = time.time() - at > 20 * 3600
        local = datetime.fromtimestamp(at)
        twice = local.replace(fold=0).timestamp() != local.replace(fold=1).timestamp()
        return time.strftime("%a " * long_ago + "%H:%M" + " %Z" * twice, time.localtime(at))

    def written(self, t_s: float) -> str:
        return time.strftime("%d %b %Y, %H:%M", time.localtime(self.origin_at + t_s))

    def after(self, words: str, t_s: float) -> str:
        """The words and the time, or nothing if there is no such time."""
        return "" if isnan(t_s) else f"{words}{self(t_s)}"


def title(found: Finding) -> str:
    side = (found.side or "").capitalize()
    match found.label:
        case "new_droop":
            return f"New {found.side} droop"
        case "new_weakness":
            return f"New {found.side} weakness"
        case "improved":
            return f"{side} side improved"
        case "eye_exposure":
            return f"{side} eye exposed"
        case "not_blinking":
            return f"{side} eye not blinking"
        case fault:
            return FAULT_WORDS[fault][0]


def advisory(each: Advisory, clock: Clock) -> Words:
    found = each.finding
    size = number(found.size_mm, 1, " mm")
    tone: Tone = "eye"
    match found.label:
        case "new_droop" | "new_weakness":
            tone = "droop"
            signs = [] if isnan(found.size_mm) else [f"mouth corner dropped {size}"]
            signs += (_WEAKNESS_WORDS[region] for region in found.weak)
            detail = _sentences(
                _assess(found, clock),
                f"Their {found.side} {', '.join(signs)}",
                "" if each.present else "It is not showing now",
            )
        case "improved":
            how = "moves more evenly" if found.weak else f"has risen {size}"
            part = found.weak[0] if found.weak else "mouth corner"
            detail = f"Their {found.side} {part} {how}. A relapse will be raised."
            return Words(title(found), detail, "good")
        case "eye_exposure":
            detail = f"Open {size} with no blinks since {clock(found.since_s)}. Protect the cornea."
        case "not_blinking":
            detail = "It stays open while the other eye blinks. Protect the cornea."
        case fault:
            tone, detail = "blind", _sentences(_unwatched(found, clock), FAULT_WORDS[fault][1])
    return Words(_worse(each), detail, tone if each.waiting else "attended")


def message(each: Advisory, clock: Clock) -> Words:
    """For sending elsewhere: the advisory and its times, and no measure of the patient."""
    found = each.finding
    if each.about_patient:
        more = _assess(found, clock) if each.stroke_sign else "Protect the cornea."
    else:
        more = _unwatched(found, clock)
    return Words(_worse(each), _sentences(f"Raised at {clock(each.raised_s)}", more))


def escalation(each: Advisory, clock: Clock) -> Words:
    said = message(each, clock)
    return said._replace(title=f"{said.title}, not assessed")


def ended(state: BedState, clock: Clock) -> Words | None:
    """What must be told if the watch ends with this state."""
    if not (standing := _standing_titles(state)):
        return None
    unchanged = _unchanged(state.rested_s, state.moved_s, clock)
    return Words("The watch has ended", _sentences(standing, unchanged, "Go to the bed"))


def stopping(state: BedState) -> Words:
    told = _standing_titles(state) and "The ward will be told that the watch has ended"
    unwatched = "Nobody will be told of a droop or an open eye at this bed"
    return Words("Stop watching?", _sentences(_standing_titles(state), told, unwatched))


def _standing_titles(state: BedState) -> str:
    titles = [title(e.finding) for e in state.advisories if e.finding.label in PATIENT_LABELS]
    return f"Still standing: {', '.join(titles)}." if titles else ""


def _worse(each: Advisory) -> str:
    return title(each.finding) + ("" if each.worsened_s is None else ", worse")


def _unchanged(rested_s: float, moved_s: float, clock: Clock) -> str:
    """One time while both rest and movement could have shown a change, and otherwise each its
    own."""
    if abs(rested_s - moved_s) > _SAME_TIME_S:
        return f"Last seen unchanged at {clock(rested_s)} at rest, {clock(moved_s)} in movement"
    return clock.after("Last seen unchanged at ", moved_s if moved_s < rested_s else rested_s)


def _assess(found: Finding, clock: Clock) -> str:
    unchanged = _unchanged(found.since_s, nan if found.weak else found.moved_s, clock)
    unchanged = unchanged or "Not seen unchanged in this stay"
    return _sentences("Assess now: a stroke is not excluded", unchanged)


def _unwatched(found: Finding, clock: Clock) -> str:
    some = 0 < len(found.parts) < len(PART_WORDS)
    what = f"{_listed(found.parts).capitalize()} not watched" if some else "Not watched"
    return clock.after(f"{what} since ", found.since_s)


def _sentences(*parts: str) -> str:
    return " ".join(part.removesuffix(".") + "." for part in parts if part)


def standing(each: Advisory, clock: Clock) -> str:
    if each.acknowledged_s is not None:
        if each.stroke_sign and not each.assessed:
            return f"not assessed: sounds again at {clock(each.acknowledged_s + ASSESS_WITHIN_S)}"
        return f"{'assessed' if each.stroke_sign else 'acknowledged'} {clock(each.acknowledged_s)}"
    if each.snoozed_until_s is not None:
        return f"paused until {clock(each.snoozed_until_s)}"
    return f"raised {clock(each.raised_s)}"


def question(state: BedState, clock: Clock) -> Words | None:
    unchanged = _unchanged(state.rested_s, state.moved_s, clock)
    usual = "Confirm if the face is as usual"
    match state.question:
        case None:
            return None
        case "same_patient":
            asked, detail = (
                "Is this the same patient?",
                "The face is compared with the old baseline",
            )
            if state.visitor:
                detail = "Another face is in view. Nothing is measured until the patient is back"
            if state.next_patient:
                detail = f"Started for {state.next_patient}, but the last patient's advisory waits"
            detail = _sentences(detail, unchanged)
        case "camera_changed":
            asked = "Camera changed: look at the face"
            detail = _sentences(usual, "Left and right may be swapped in earlier advisories")
        case "state_lost":
            asked = "Baseline lost: look at the face"
            detail = _sentences("The saved one could not be read, so another was taken", usual)
        case "look":
            asked = "Look at the mouth"
            detail = _sentences("A droop cannot be ruled out as they lie now", unchanged)
        case "uneven":
            asked, side = "Face uneven at set-up", "right" if state.uneven_mm > 0 else "left"
            found = f"Their {side} mouth corner was {abs(state.uneven_mm):.1f} mm lower"
            if not abs(state.uneven_mm) >= UNEVEN_MM:
                found = f"Their {state.weak_at_set_up} mouth corner moved less"
            advice = "Confirm if that is known. If it is new, assess now: a stroke is not excluded"
            detail = _sentences(found, advice)
        case "still_off":
            asked = f"Still leave the {_listed(state.off)} off?"
            detail = f"Not watched since {clock(state.off_s)}. Switch on whatever is uncovered."
    return Words(asked, detail, "question")


def watching(state: BedState, clock: Clock) -> Words:
    """What is being watched at this instant. The tone is calm only while a droop would be
    detected."""
    if state.changing:
        return Words("Not watching yet", "Starting afresh for a new patient", "blind")
    if state.paused_until_s is not None:
        until = clock(state.paused_until_s)
        return Words(f"Paused until {until}", "Nothing is watched, shown or kept", "paused")
    since = clock.after("Since ", state.unseen_s)
    if state.visitor:
        return Words("Not watching: another face", "It goes on when the patient is back", "blind")
    if state.blind and state.fault:
        cause, remedy = FAULT_WORDS[state.fault]
        return Words(f"Not watching: {cause.lower()}", _sentences(since, remedy), "blind")
    if state.blind:
        cause = "Waiting for a picture" if state.unseen else "Both eyes and the mouth are off"
        return Words("Not watching", cause, "blind")
    off = f"Switched off: {_listed(state.off)}" if state.off else ""
    if state.unseen:
        parts, status = _listed(tuple(part for part, _ in state.unseen)), state.unseen[0][1]
        cause, remedy = ADVICE[status]
        if status == "covered" and parts == "mouth":
            remedy = "Move any pillow, tube or hand clear of both corners"
        return Words(f"Not watching {parts}", _sentences(since, cause, remedy), "blind")
    unchanged = _unchanged(state.rested_s, state.moved_s, clock)
    if "mouth" in state.off:
        detail = _sentences(f"{off} since {clock(state.off_s)}", unchanged)
        return Words("Not watching for a droop", detail, "attended")
    if state.fault == "too_slow":
        cause, remedy = FAULT_WORDS[state.fault]
        return Words(
            f"Not watching blinks: {cause.lower()}", _sentences(remedy, unchanged), "blind"
        )
    if state.learnt < 1:
        detail = "Droops are not watched for until it is taken. Nothing needs pressing."
        if "too_far" in state.shortfalls:
            detail = "The camera is too far away to show a small droop: move it closer."
        return Words(f"Taking the baseline, {state.learnt:.0%}", detail, "question")
    if state.doubtful:
        return Words("A droop is not ruled out", _sentences(unchanged), "question")
    moved = "No movement seen yet" if isnan(state.moved_s) else ""
    toxin = " and ".join(f"{side} {region}" for side, region in state.treated)
    toxin = toxin and f"Allowing for toxin: {toxin}"
    return Words("Watching", _sentences(off, _earlier(state, clock), unchanged, moved, toxin))


def prompt(state: BedState) -> Words | None:
    """What the nurse is to say, in a check that can be seen."""
    if state.prompt is None or state.blind:
        return None
    detail = "Seen. Go on." if state.answered else "Go on when they have done it, or cannot."
    return Words(_PROMPT_WORDS[state.prompt], detail, "question")


def _earlier(state: BedState, clock: Clock) -> str:
    past = state.past_droop
    if past is None or state.now_s - past.raised_s > 60 * HANDOVER_MINUTES:
        return ""
    sign = past.finding.label.removeprefix("new_")
    return f"Earlier: {past.finding.side} {sign} at {clock(past.raised_s)}"


def _listed(parts: tuple[WatchedPart, ...]) -> str:
    return " and ".join(PART_WORDS[part] for part in parts)


def reading(state: BedState, part: WatchedPart) -> str:
    if part in state.off:
        return "Switched off"
    if status := dict(state.unseen).get(part):
        return "Not seen" if status == "no_face" else ADVICE[status][0]
    if state.blind:
        return "Not seen"
    if part != "mouth":
        return number(state.gaps_mm[part == "right_eye"], 1, " mm open")
    if isnan(state.tilt_mm):
        return "No baseline yet" if state.learnt < 1 else "Cannot tell"
    if abs(state.tilt_mm) < _AS_AT_BASELINE_MM:
        return "As at baseline"
    return f"{'Right' if state.tilt_mm > 0 else 'Left'} {abs(state.tilt_mm):.1f} mm lower"


def verdict(check: Check) -> str:
    made = [region for region in _CHECK_WORDS if check.made(region)]
    if not made:
        return "Not assessable"
    if check.weaker:
        weaker = (f"{each.side} {_WEAKNESS_WORDS[each.region]}" for each in check.weaker)
        return ", ".join(weaker).capitalize()
    if check.better:
        better = (f"{each.side} {each.region}" for each in check.better)
        return f"Improved: {', '.join(better)}"
    if not check.compared:
        return "Nothing earlier to compare with"
    return f"No change in {', '.join(_CHECK_WORDS[region] for region in check.compared)}"


def sides(pair: Pair) -> str:
    return "not seen" if isnan(sum(pair)) else f"{pair[1]:.1f} / {pair[0]:.1f}"


def measured(check: Check) -> str:
    smile, brows, eyes = map(sides, (check.smile_mm, check.brow_mm, check.gap_mm))
    return f"Right / left, in mm: smile {smile}, brows {brows}, eyes left open {eyes}"


def age(seconds: float) -> str:
    hours = seconds / 3600
    if hours < 1:
        return f"{max(0.0, seconds) / 60:.0f} min"
    return f"{hours:.0f} h" if hours < 48 else f"{hours / 24:.0f} days"
