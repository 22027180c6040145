"""A picture and its times."""

from typing import NamedTuple

from hemiface.tracking.face import Picture


class Frame(NamedTuple):
    picture: Picture
    seq: int  # counts every captured frame from 0, so a gap is a skipped frame
    t_s: float  # on the source's own clock, which never steps back
    captured_at: float  # Unix seconds; NaN when not live
