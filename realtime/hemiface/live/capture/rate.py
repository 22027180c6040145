"""Noticing that a camera has slowed down, as webcams do to expose for longer in dim light."""

from statistics import fmean

# A blink lasts about 0.15 s: at the second rate it falls between frames.
GOOD_FPS, LEAST_FPS = 24.0, 12.0
_WINDOW_S, _SLOW_WINDOWS = 2.0, 2
SLOW_FPS = 22.0  # under GOOD_FPS, so that a camera at that rate does not cross to and fro


class RateWatch:
    def __init__(self) -> None:
        self._last_s: float | None = None
        self._periods_s: list[float] = []
        self._slow_windows = 0

    def step(self, t_s: float) -> float | None:
        """Give it each frame's time. It returns the rate once each time that it has fallen."""
        if self._last_s is not None:
            self._periods_s.append(t_s - self._last_s)
        self._last_s = t_s
        if sum(self._periods_s) < _WINDOW_S or len(self._periods_s) < 3:
            return None
        # A mean, since a busy computer reads the queued frames in bursts. One stall is left out.
        period_s = fmean(sorted(self._periods_s)[:-1])
        self._periods_s = []
        enough_fps = GOOD_FPS if self._slow_windows >= _SLOW_WINDOWS else SLOW_FPS
        self._slow_windows = self._slow_windows + 1 if period_s * enough_fps > 1 else 0
        return 1 / period_s if self._slow_windows == _SLOW_WINDOWS else None
