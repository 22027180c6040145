"""What the patient is asked to do, in their language."""

from hemiface.clinic.logic.guide import Framing, Prompt
from hemiface.clinic.logic.protocol import Protocol
from hemiface.face.tables.movements import CLOSURES
from hemiface.language import phrase, tr

# What the shipped protocols say. A clinic's own words are shown as they are written.
STANDARD = (
    phrase("Relax your face and look at the camera"),
    phrase("Raise your eyebrows"),
    phrase("Smile with your lips together"),
    phrase("Smile widely and show your teeth"),
    phrase("Pucker your lips"),
    phrase("Close your eyes gently"),
    phrase("Squeeze your eyes tight shut"),
    phrase("Wrinkle your nose"),
    phrase("Pull your lower lip down"),
    phrase("Give a big smile"),
    phrase("Give an ordinary smile"),
    phrase("Make a kiss"),
    phrase("Show your upper teeth"),
    # Translators: not word for word. Give a short sentence with many b, p, m and f sounds.
    phrase("Say: “Both my boys bought fresh blue plums”"),
)
ADVICE: dict[Framing, str] = {
    "no_face": phrase("Come back into view"),
    "covered": phrase("Keep hands and hair away from your face"),
    "too_dark": phrase("Turn on more light"),
    "blurred": phrase("Keep your head still"),
    "too_small": phrase("Come a little closer"),
    "turned": phrase("Face the screen"),
    "stretched": phrase("The camera's picture is stretched"),
    "eye_covered": phrase("An eye that is covered will not be measured"),
    "turn_left": phrase("Turn a little to your left"),
    "turn_right": phrase("Turn a little to your right"),
    "lower_chin": phrase("Lower your chin"),
    "lift_chin": phrase("Lift your chin"),
}
LOOK = phrase("Look straight at the camera")
RELAX, OPEN_AND_RELAX = phrase("Relax"), phrase("Open your eyes and relax")
HOLD_IT, FINISHED = phrase("Hold it"), phrase("Finished")
AGAIN = phrase("That was not seen. Once more, please")
UNTIL_THE_CHIME = phrase("Open them when you hear the chime")
NUMBERS = (
    *(phrase("One"), phrase("Two"), phrase("Three"), phrase("Four"), phrase("Five")),
    *(phrase("Six"), phrase("Seven"), phrase("Eight"), phrase("Nine")),
)
# All that the voice can say of an examination, with what is needed first at the front.
PHRASES = (
    *(LOOK, HOLD_IT, RELAX, *STANDARD, OPEN_AND_RELAX, UNTIL_THE_CHIME),
    *(*NUMBERS, AGAIN, FINISHED, *ADVICE.values()),
)


def said(prompt: Prompt, protocol: Protocol) -> tuple[str, str]:
    """The large line, and the small one under it."""
    movement = prompt.movement
    say, shut = tr(protocol.pose(movement).say), movement in CLOSURES
    match prompt.phase:
        case "framing":
            return tr(LOOK), tr("Keep hair clear of the brows. It starts by itself")
        case "relax":
            return tr(OPEN_AND_RELAX if shut else RELAX), ""
        case "finished":
            return tr(FINISHED), ""
        case "hold" if movement != "sentence":
            return say, tr(HOLD_IT)
    if prompt.again:
        return say, tr(AGAIN)
    if movement == "sentence":
        return say, tr("In your ordinary voice")
    return say, tr(UNTIL_THE_CHIME) if shut else tr("As far as you can, and hold it")


def advice(prompt: Prompt) -> str:
    """What to change so that the face can be measured."""
    return tr(ADVICE.get(prompt.framing, ""))
