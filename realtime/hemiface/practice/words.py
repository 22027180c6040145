"""What each exercise and step is called, and how it is asked for. `tr` translates each phrase."""

from math import ceil

from hemiface.language import phrase, tr, tr_plural
from hemiface.phrases import POSE_NAMES
from hemiface.practice.logic.adherence import PrescribedItem
from hemiface.practice.logic.programme import DRILLS, Drill, Exercise, Item, Step, StepKind
from hemiface.practice.logic.repetition import Repetition, RepetitionVerdict
from hemiface.vocabulary import Region, Side

TITLES: dict[Drill, str] = {drill: POSE_NAMES[drill] for drill in DRILLS}
TITLES["smile_closed"] = phrase("Small smile")
ASKS: dict[Drill, str] = {
    "brow_raise": phrase("Gently raise your brows"),
    "smile_closed": phrase("Gently smile"),
    "smile_open": phrase("Gently smile, lips apart"),
    "pucker": phrase("Gently pucker your lips"),
    "eyes_gentle": phrase("Gently close your eyes"),
    "eyes_tight": phrase("Close your eyes firmly"),
    "snarl": phrase("Gently wrinkle your nose"),
    "lower_lip": phrase("Gently lower your lip"),
    "upper_teeth": phrase("Gently lift your top lip"),
}
STEP_TITLES: dict[StepKind, str] = {
    "massage": phrase("Massage"),
    "stretch": phrase("Stretch"),
    "relaxation": phrase("Relaxation"),
    "eye_care": phrase("Eye care"),
    "other": phrase("From your therapist"),
}
STEP_WORDS: dict[StepKind, str] = {
    "massage": phrase(
        "With your fingertips, make slow, gentle circles on your forehead, cheeks and chin. "
        "Keep away from your eyes"
    ),
    "stretch": phrase(
        "Stretch your cheek slowly, as your therapist showed you. Stop if it is painful"
    ),
    "relaxation": phrase("Let your jaw hang loose, and breathe slowly. Let your face go soft"),
    "eye_care": phrase("Use your drops or ointment, and protect your eye, as your clinic told you"),
    "other": phrase("Do this as your therapist showed you"),
}
# Whole sentences, since in other languages the side changes with the gender of the part.
KEEP_RELAXED: dict[tuple[Region, Side | None], str] = {
    ("brow", "left"): phrase("Keep your left brow relaxed"),
    ("brow", "right"): phrase("Keep your right brow relaxed"),
    ("brow", None): phrase("Keep your brows relaxed"),
    ("eye", "left"): phrase("Keep your left eye relaxed"),
    ("eye", "right"): phrase("Keep your right eye relaxed"),
    ("eye", None): phrase("Keep your eyes relaxed"),
    ("mouth", "left"): phrase("Keep the left of your mouth relaxed"),
    ("mouth", "right"): phrase("Keep the right of your mouth relaxed"),
    ("mouth", None): phrase("Keep your mouth relaxed"),
    ("cheek", "left"): phrase("Keep your left cheek relaxed"),
    ("cheek", "right"): phrase("Keep your right cheek relaxed"),
    ("cheek", None): phrase("Keep your cheeks relaxed"),
    ("chin", "left"): phrase("Keep the left of your chin relaxed"),
    ("chin", "right"): phrase("Keep the right of your chin relaxed"),
    ("chin", None): phrase("Keep your chin relaxed"),
}
SIDE_NAMES: dict[Side, str] = {"left": phrase("Left"), "right": phrase("Right")}
FLACCID = (
    phrase("Let your face rest for now"),
    phrase("Ask your therapist before doing exercises"),
)
RING_THE_CLINIC = phrase("Ring your clinic today if your eye is red or painful, or you see worse.")
CALL_EMERGENCY = phrase("New weakness in your face, arm or leg, or trouble speaking?")
CALL_NOW = phrase("Call emergency services at once.")

_VERDICTS: dict[RepetitionVerdict, str] = {
    "clean": "smooth",
    "too_strong": "stronger than the band",
    "unwanted": "unwanted movement",
    "too_short": "a short hold",
    "one_sided": "made by the good side",
}


def title_of(item: Item) -> str:
    return (
        (item.title or STEP_TITLES[item.step]) if isinstance(item, Step) else TITLES[item.movement]
    )


def part_title(part: PrescribedItem) -> str:
    return next(
        title for name, title in (*TITLES.items(), *STEP_TITLES.items()) if name == part.name
    )


def clinic_number(phone: str) -> str:
    return phone and tr("Your clinic: {phone}").format(phone=phone)


def words_of(step: Step) -> str:
    return step.words or STEP_WORDS[step.step]


def main_quiet_region(exercise: Exercise) -> Region | None:
    """The one that is likeliest to join in."""
    likeliest: tuple[Region, ...] = ("mouth", "eye", "cheek", "brow", "chin")
    return next((region for region in likeliest if region in exercise.tolerances_mm), None)


def how_often(times_a_day: int) -> str:
    return (
        tr("Once a day")
        if times_a_day == 1
        else tr("{count} times a day").format(count=times_a_day)
    )


def how_long(duration_s: float) -> str:
    minutes, seconds = divmod(ceil(duration_s), 60)
    parts = [tr_plural("{count} minute", "{count} minutes", minutes)] * bool(minutes)
    parts += [tr_plural("{count} second", "{count} seconds", seconds)] * bool(seconds)
    return " ".join(parts)


def smooth_count(clean: int, made: int) -> str:
    """For the patient. `progress.smooth_words` is the therapist's, and always English."""
    return tr("{clean} of {made} smooth").format(clean=clean, made=made)


def done_count(done: int, prescribed: int) -> str:
    return tr("{done} of {prescribed} done").format(done=done, prescribed=prescribed)


def describe(repetition: Repetition) -> str:
    """One line for the therapist."""
    regions = "".join(
        f"; {each.region} " + ("not seen" if each.size_mm is None else f"{each.size_mm:.1f} mm")
        for each in repetition.unwanted
    )
    verdicts = ", ".join(_VERDICTS[each] for each in repetition.faults or ("clean",))
    return (
        f"{TITLES[repetition.movement]}: {verdicts} "
        f"(left {repetition.left_mm:.1f} mm, right {repetition.right_mm:.1f} mm, "
        f"held {repetition.hold_s:.1f} s{regions})"
    )
