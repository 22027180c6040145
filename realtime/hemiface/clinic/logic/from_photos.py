"""An examination made of photos' points. It is made again whenever one of them is corrected."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache

from msgspec.structs import replace

from hemiface.clinic.logic import photos
from hemiface.clinic.logic.photos import Shot
from hemiface.clinic.logic.protocol import BUILT_IN, DEFAULT, load_protocol
from hemiface.clinic.logic.record import POSE_NAMES, Examination
from hemiface.clinic.logic.series import BLINK_NOTE, rest_is_a_blink
from hemiface.face.account.doubts import PictureDoubts
from hemiface.face.account.takes import Take
from hemiface.face.analysis.mirroring import MIRRORED_BELOW, SkinCrop, agreement
from hemiface.vocabulary import MOVEMENTS, Movement

# Ours, not fitted: no clinic's visit lasts longer, and a palsy can change from one day to the next.
LONGEST_SITTING = timedelta(hours=12)


def days_apart(taken_at: Iterable[datetime | None]) -> float | None:
    """The days from the first photo to the last, if that is too long for one sitting.

    Photos with no date are left out, so None is no proof of one sitting.
    """
    known = [each for each in taken_at if each is not None]
    span = max(known) - min(known) if known else timedelta()
    return span / timedelta(days=1) if span > LONGEST_SITTING else None


def mirrored_apart(crops: Mapping[Movement, SkinCrop]) -> tuple[Movement, ...]:
    """The poses whose photos are mirrored against the resting one, from each one's `skin_crop`.

    Which way round is the true one cannot be seen. A photo with too little asymmetry to tell is
    not named, so others may be mirrored too, and an empty answer is no proof that none is.
    """
    if "rest" not in crops:
        return ()
    return tuple(
        pose for pose, crop in crops.items() if agreement(crops["rest"], crop) < MIRRORED_BELOW
    )


def with_shots(
    examination: Examination,
    shots: Sequence[Shot],
    eye_distance_mm: float | None,
    old_shots: Sequence[Shot] = (),
) -> Examination:
    """It must be graded again. What was noted of `old_shots` is dropped."""
    measures = photos.measure_shots(shots, eye_distance_mm)
    takes = tuple(Take.still(pose, each) for pose, each in measures.items())
    stale = _notes(old_shots)
    return replace(
        examination,
        takes=takes,
        asked=asked(takes),
        mixed=bool(conflicts(shots)),
        doubts=doubts(shots),
        manual=tuple(pose for pose, shot in photos.posed(shots).items() if shot.manual),
        notes=(*_notes(shots), *(note for note in examination.notes if note not in stale)),
    )


@cache
def _protocols() -> list[tuple[Movement, ...]]:
    return [load_protocol(name).movements for name in (DEFAULT, *BUILT_IN)]


def asked(takes: Iterable[Take]) -> tuple[Movement, ...]:
    """The poses that were probably asked for. A file does not say which protocol it followed, so
    the most similar one is assumed."""
    shown = {take.movement for take in takes}
    return max(_protocols(), key=lambda movements: len(shown.intersection(movements)))


def doubts(shots: Sequence[Shot]) -> PictureDoubts:
    """Those of the first photo in use that shows others who could be the patient."""
    crowded = (shot for shot in photos.posed(shots).values() or shots if shot.faces > 1)
    return next((PictureDoubts(shot.faces, shot.number) for shot in crowded), PictureDoubts())


def conflicts(shots: Sequence[Shot]) -> list[str]:
    """Why these cannot be graded as one."""
    found = []
    if flipped := photos.opposed(shots):
        found.append(
            f"Mirrored against the resting photo: {', '.join(shot.name for shot in flipped)}. "
            "Turn them all the same way round, and check which side is which."
        )
    if days := days_apart(shot.taken_at for shot in shots if shot.pose):
        span = f"{days:.0f} days" if days >= 2 else f"{24 * days:.0f} hours"
        found.append(f"The photos were taken {span} apart: give each visit a folder of its own.")
    return found


def _notes(shots: Sequence[Shot]) -> list[str]:
    used, notes = photos.posed(shots), []
    guessed = [
        f"{POSE_NAMES[m]} {used[m].name}" for m in MOVEMENTS if m in used and used[m].guessed
    ]
    if guessed:
        notes.append(f"The poses were told from the faces, so check them: {', '.join(guessed)}.")
    if unused := [shot.name for shot in shots if not shot.pose]:
        notes.append(f"Not used, for no pose was found for them: {', '.join(unused)}.")
    blinked = "rest" in used and rest_is_a_blink(photos.faces_of(shots))
    return [*notes, *conflicts(shots), *[BLINK_NOTE] * blinked]
