"""Why a pack cannot be opened, as a code for screens that are in the patient's language."""

from typing import Literal

from hemiface.errors import HemifaceError

PackErrorCode = Literal["not_a_pack", "passphrase", "damaged", "newer", "no_room", "not_theirs"]


class PackError(HemifaceError):
    def __init__(self, sentence: str, reason: PackErrorCode = "damaged") -> None:
        super().__init__(sentence)
        self.reason = reason
