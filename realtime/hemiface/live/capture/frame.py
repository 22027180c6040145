"""A picture and its times."""

from math import nan
from typing import NamedTuple

from hemiface.tracking.face import Picture


class Frame(NamedTuple):
    picture: Picture
    seq: int  # counts every captured frame from 0, so a gap is a skipped frame
    t_s: float  # on the source's own clock, which never steps back
    captured_at: float  # Unix seconds, which keep in step with `t_s`; NaN when not live
    steady_s: float = nan  # the same moment on `clock.steady_s`
    clock_set_by_s: float = 0.0  # how far the wall clock has been set since the run began
