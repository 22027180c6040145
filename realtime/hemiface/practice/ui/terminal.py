"""Practice in a terminal: the cues and the count. The patient is never shown a grade."""

from collections.abc import Callable, Sequence
from math import isnan

from hemiface.bus.address import Address
from hemiface.bus.client import Client
from hemiface.practice import prompts
from hemiface.practice.logic.programme import Programme
from hemiface.practice.mode import PRACTICE, PracticeState
from hemiface.practice.words import done_count


class PracticeView:
    """Tells a line whenever the cue or the count changes."""

    def __init__(
        self, programme: Programme, print_line: Callable[[str], None], addresses: Sequence[Address]
    ) -> None:
        self._programme, self._print_line, self._printed = programme, print_line, ""
        self._client = Client(addresses[0], samples=False)

    def refresh(self) -> None:
        self._client.poll()
        state = self._client.mode(PRACTICE, PracticeState)
        if state and not isnan(state.t_s) and (text := self._line(state)) != self._printed:
            self._printed = text
            self._print_line(text)

    def close(self) -> None:
        self._client.close()

    def _line(self, state: PracticeState) -> str:
        feedback = state.feedback
        prompt = prompts.prompt(self._programme, feedback, state.last, audible=not state.silence)
        made = sum(map(len, feedback.verdicts))
        made += sum(each.ending == "done" for each in feedback.outcomes)
        asked = sum(each.repetitions for each in self._programme.exercises)
        asked += len(self._programme.steps)
        lines = (done_count(made, asked), *filter(None, prompt))
        return " ".join(f"{' '.join(line.split()).rstrip('.')}." for line in lines)
