"""Beds without a window: a line for each change, and the same sounds."""

import time
from collections.abc import Callable

from hemiface.ui.bedside import words
from hemiface.ui.bedside.following import Bell, Shown, Ward


class WardLines:
    def __init__(self, ward: Ward, say: Callable[[str], None]) -> None:
        self._ward, self._say, self._bell = ward, say, Bell()
        self._said: dict[str, dict[str, str]] = {}
        if problem := self._bell.speaker.problem:
            say(problem)

    def refresh(self) -> None:
        beds = self._ward.poll()
        self._bell.ring(beds.values())
        for key, shown in beds.items():
            lines = _lines(shown)
            for gist, line in lines.items():
                if gist not in self._said.get(key, ()):
                    self._say(f"{time.strftime('%H:%M:%S')} {shown.name}: {line}")
            self._said[key] = lines

    def close(self) -> None:
        self._bell.close()
        self._ward.close()


def _lines(shown: Shown) -> dict[str, str]:
    """Each by its gist, so that a changing number is not printed again."""
    title, detail, _ = shown.watching
    lines = {title.partition(",")[0]: f"{title}. {detail}"}
    for each in shown.state.advisories:
        title, detail, _ = words.advisory(each, shown.clock)
        standing = words.standing(each, shown.clock)
        lines[f"{each.id} {each.waiting}"] = f"{title} ({standing}). {detail}"
    if asked := words.question(shown.state):
        lines[asked.title] = f"{asked.title}. {asked.detail}"
    if mishap := shown.state.mishap:
        lines[mishap] = words.MISHAP_WORDS[mishap]
    if warning := shown.state.warning:
        lines[warning] = warning
    return lines
