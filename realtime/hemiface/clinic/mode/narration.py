"""What the voice says during an examination, and when. It has no clock."""

from math import ceil, inf

from hemiface.clinic.logic.guide import Prompt
from hemiface.clinic.logic.protocol import Protocol
from hemiface.clinic.mode import prompts
from hemiface.face.tables.movements import CLOSURES

_LASTING_S, _REMIND_S = 1.0, 10.0  # before a fault in the framing is mentioned, and again


class ExamNarrator:
    def __init__(self, protocol: Protocol) -> None:
        self._protocol = protocol
        self._before = Prompt("finished")
        self._advise_s = inf

    def step(self, prompt: Prompt, t_s: float, talking: bool) -> tuple[tuple[str, ...], bool]:
        """Phrases, and whether they cut off what is being said."""
        before, self._before = self._before, prompt
        if prompt.framing != before.framing:
            self._advise_s = inf if prompt.framing == "ok" else t_s + _LASTING_S
        if (prompt.phase, prompt.movement) != (before.phase, before.movement):
            phrases = self._entering(before, prompt)
            return phrases, bool(phrases)
        if talking:
            return (), False
        if prompt.phase == "hold" and prompt.movement not in ("rest", "sentence"):
            hold_s = self._protocol.pose(prompt.movement).hold_s
            left, was = (ceil((1 - each.held) * hold_s) for each in (prompt, before))
            return prompts.NUMBERS[left - 1 : left] if 0 < left < was else (), False
        if prompt.phase in ("framing", "ask") and t_s >= self._advise_s:
            self._advise_s = inf if prompt.framing == "eye_covered" else t_s + _REMIND_S
            return (prompts.ADVICE[prompt.framing],), False
        return (), False

    def _entering(self, before: Prompt, prompt: Prompt) -> tuple[str, ...]:
        movement, same = prompt.movement, prompt.movement == before.movement
        if prompt.phase == "ask" and before.phase == "hold" and same:  # it was only a twitch
            return ()
        if prompt.phase == "hold" and movement != "rest":
            return () if movement == "sentence" else (prompts.HOLD_IT,)
        # Also when the pose was skipped, or another is asked for in its place.
        were_shut = before.movement in CLOSURES and before.phase in ("ask", "hold")
        opening = (prompts.OPEN_AND_RELAX,) * were_shut
        match prompt.phase:
            case "relax":
                return opening or (prompts.RELAX,)
            case "framing":
                return *opening, prompts.LOOK
            case "finished":
                return *opening, prompts.FINISHED
        return (
            *opening,
            *[prompts.AGAIN] * prompt.again,
            self._protocol.pose(movement).say,
            *[prompts.UNTIL_THE_CHIME] * (movement in CLOSURES),
        )
