"""Beds without a window: a line for each change, and the same sounds."""

import time
from collections.abc import Callable

from hemiface.bedside import words
from hemiface.bedside.ui.following import BedDisplay, Bell, OutputReport, Ward
from hemiface.bedside.ui.messenger import Messenger


class WardLines:
    def __init__(
        self, ward: Ward, say: Callable[[str], None], messenger: Messenger, at_bed: bool = False
    ) -> None:
        """`at_bed` if this is the one bed's own terminal."""
        self._ward, self._say, self._bell, self._messenger = ward, say, Bell(), messenger
        self._outputs = OutputReport() if at_bed else None
        self._said: dict[str, dict[str, str]] = {}
        self._problems = {"Sound": "", "Messages": ""}

    def refresh(self) -> None:
        beds = self._ward.poll()
        self._bell.ring(beds.values())
        self._messenger.step(beds, time.monotonic())
        problems = {"Sound": self._bell.speaker.problem or "", "Messages": self._messenger.problem}
        for name, problem in problems.items():
            if problem != self._problems[name]:
                self._say(problem or f"{name}: working again.")
        self._problems = problems
        if self._outputs:
            for bed in self._ward.beds.values():
                self._outputs.send(bed.client, *problems.values())
        for key, shown in beds.items():
            lines = _lines(shown)
            for topic, line in lines.items():
                if topic not in self._said.get(key, ()):
                    self._say(f"{time.strftime('%H:%M:%S')} {shown.name}: {line}")
            self._said[key] = lines

    def close(self) -> None:
        self._messenger.close()
        self._bell.close()
        self._ward.close()


def _lines(shown: BedDisplay) -> dict[str, str]:
    """The lines by topic, so that one is not printed again when only a number in it changes."""
    title, detail, _ = shown.watching
    lines = {title.partition(",")[0]: f"{title}. {detail}"}
    for each in shown.state.advisories:
        title, detail, _ = words.advisory(each, shown.clock)
        standing = words.standing(each, shown.clock)
        lines[f"{each.id} {each.waiting}"] = f"{title} ({standing}). {detail}"
    if asked := words.question(shown.state, shown.clock):
        lines[asked.title] = f"{asked.title}. {asked.detail}"
    if mishap := shown.state.mishap:
        lines[mishap] = words.MISHAP_WORDS[mishap]
    for shortfall in shown.state.shortfalls:
        lines[shortfall] = words.SHORTFALL_WORDS[shortfall]
    if warning := shown.state.warning:
        lines[warning] = warning
    return lines
