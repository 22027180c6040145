"""Voluntary movements as episodes, reported while they happen."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf, nan

from hemiface.face.account.takes import effort, least_s
from hemiface.face.event import Event
from hemiface.face.measures.motion import Motion
from hemiface.face.tables import limits
from hemiface.face.tables.movements import family, region_of
from hemiface.vocabulary import Movement, larger


@dataclass
class _Episode:
    movement: Movement
    onset_s: float
    last_s: float
    id: int | None = None  # given once it has been held long enough
    size_mm: float = nan
    peak_s: float = nan
    peak_effort: float = -inf

    def event(self, ended: bool) -> Event:
        assert self.id is not None
        return Event(
            self.id,
            "movement",
            self.movement,
            self.onset_s,
            self.last_s - self.onset_s,
            region=region_of(self.movement),
            size_mm=self.size_mm,
            peak_s=self.peak_s,
            ended=ended,
        )


class MovementDetector:
    """Turns what each frame shows into episodes, bridging brief gaps."""

    def __init__(self, ids: Iterator[int]) -> None:
        self._ids = ids
        self._episode: _Episode | None = None
        # Another movement that shows while the present one fades.
        self._rival: _Episode | None = None

    @property
    def current(self) -> Movement | None:
        return self._episode.movement if self._episode and self._episode.id is not None else None

    def step(self, shown: Movement | None, motion: Motion, t_s: float) -> list[Event]:
        events = []
        episode = self._episode
        if episode and not _continues(shown, episode):
            if not (self._rival and _continues(shown, self._rival)):
                self._rival = _Episode(shown, t_s, t_s) if shown else None
            if episode.id is not None and t_s - episode.last_s < limits.RELEASE_S:
                return []
            events = self.finish()
            episode = self._rival
        self._rival = None
        if shown is None:
            return events

        episode = self._episode = episode or _Episode(shown, t_s, t_s)
        episode.last_s = t_s
        if episode.id is None and t_s - episode.onset_s >= least_s(shown):
            episode.id = next(self._ids)
            if episode.peak_effort == -inf:
                episode.movement, episode.peak_s = shown, t_s
                episode.size_mm = larger(motion.effort_mm(shown))
            events.append(episode.event(ended=False))
        return events

    def note_peak(self, shown: Movement | None, motion: Motion, t_s: float) -> None:
        """Offer a window's median as the peak, so that one bad frame cannot be it."""
        episode = self._episode
        if shown is None or episode is None or not _continues(shown, episode):
            return
        if t_s >= episode.onset_s and (made := effort(shown, motion)) > episode.peak_effort + 0.1:
            episode.movement, episode.peak_effort, episode.peak_s = shown, made, t_s
            episode.size_mm = larger(motion.effort_mm(shown))

    def finish(self) -> list[Event]:
        episode, self._episode = self._episode, None
        return [episode.event(ended=True)] if episode and episode.id is not None else []


def _continues(shown: Movement | None, episode: _Episode) -> bool:
    return shown is not None and family(shown) == family(episode.movement)
