"""Why a pack cannot be opened, as a code for screens that are in the patient's language."""

from typing import Literal

from hemiface.errors import HemifaceError

PackErrorCode = Literal["not_a_pack", "passphrase", "damaged", "newer", "no_room", "not_theirs"]


class PackError(HemifaceError):
    def __init__(self, sentence: str, reason: PackErrorCode = "damaged") -> None:
        super().__init__(sentence)
        self.reason = reason


class CodeTakenError(PackError):
    """The pack's patient `theirs` would come under a code that another record has here."""

    def __init__(self, theirs: str, here: str) -> None:
        super().__init__(
            f"The {theirs} in this file may not be the {here} on this computer, since their "
            f"records were begun apart. Nothing was changed: unpack it with --as '{theirs}=CODE' "
            "to keep them apart, or with --same-patient if they are one person.",
            "not_theirs",
        )
        self.theirs, self.here = theirs, here
