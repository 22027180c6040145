import threading
from contextlib import closing
from itertools import islice

import pytest

from hemiface.assets import DEMO_CLIP
from hemiface.errors import HemifaceError
from hemiface.face.analysis.core import Core
from hemiface.live.capture.video import Video
from hemiface.live.every_frame import analysed


def damaged_after(count):
    with closing(Video.from_file(DEMO_CLIP)) as video:
        yield from islice(video.views(), count)
    raise HemifaceError("damaged")


def test_any_number_of_cores_gives_the_same_frames_before_a_fault():
    found = {1: [], 2: []}
    for cores, own in found.items():
        with pytest.raises(HemifaceError, match="damaged"):
            for _, t_s, face, _ in analysed(Core(device="cpu"), damaged_after(30), cores):
                own.append((t_s, face.points.tobytes()))
    assert len(found[1]) == 30
    assert found[1] == found[2]


def test_nothing_is_still_decoding_once_it_is_closed():
    before = set(threading.enumerate())
    with closing(analysed(Core(device="cpu"), damaged_after(99), 2)) as results:
        next(results)
        assert set(threading.enumerate()) > before
    assert set(threading.enumerate()) <= before
