"""What a patient reads both in an examination and in practice. `tr` translates each phrase."""

from hemiface.language import phrase
from hemiface.vocabulary import Movement

POSE_NAMES: dict[Movement, str] = {
    "rest": phrase("At rest"),
    "brow_raise": phrase("Brow raise"),
    "smile_closed": phrase("Closed smile"),
    "smile_open": phrase("Open smile"),
    "pucker": phrase("Pucker"),
    "eyes_gentle": phrase("Gentle eye closure"),
    "eyes_tight": phrase("Firm eye closure"),
    "snarl": phrase("Nose wrinkle"),
    "lower_lip": phrase("Lower lip"),
    "upper_teeth": phrase("Upper teeth"),
    "sentence": phrase("Speech"),
}
STARTING = phrase("One moment"), phrase("The camera is starting")
STOPPED = phrase("The camera has stopped"), phrase("What you have done is kept")
