"""Whether a series of photos is one sitting: all the same way round, and taken together."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta

from hemiface.face.analysis.mirroring import MIRRORED_BELOW, SkinCrop, agreement
from hemiface.vocabulary import Movement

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
