from contextlib import closing
from unittest.mock import Mock

import numpy as np
import pytest
from msgspec.structs import replace

from hemiface.bus.server import Server
from hemiface.face.account.onsets import Onset
from hemiface.face.analysis.result import Result
from hemiface.face.event import Event
from hemiface.live.capture.frame import Frame
from hemiface.live.preview import LONG_SIDE_PX, Previewer
from hemiface.live.publisher import Publisher
from hemiface.tracking.face import Face


def test_a_flag_is_told_once_as_it_happens_and_skipped_frames_are_counted(run_dir):
    feed = Mock()
    flag = Event(
        1, "involuntary", "eye_narrowing", 1.0, 0.2, "left", "eye", "pucker", 2.0, ended=False
    )
    with closing(Server("bed")) as server:
        publisher = Publisher(server, feed, "a", "cpu")
        publisher.event(flag)
        publisher.event(replace(flag, size_mm=2.8, ended=True))
        assert [(call.args[0], call.args[1]["text"]) for call in feed.send.call_args_list] == [
            ("event", "Left eye narrowed 2.0 mm during pucker"),
            ("episode", "Left eye narrowed 2.8 mm during pucker"),
        ]
        for seq in (0, 1, 4):
            publisher.frame(Frame(None, seq, seq / 30, 0.0), Result(seq / 30))
    assert (publisher.flag_count, publisher.analysed, publisher.skipped) == (1, 3, 2)


def test_the_feed_tells_an_onset_before_its_frame_and_a_step_of_the_clock(run_dir):
    feed, result = Mock(), Result(2.0, onsets=(Onset("blink", "left", 2.5),))
    with closing(Server("bed")) as server:
        publisher = Publisher(server, feed, "a", "cpu")
        publisher.frame(Frame(None, 60, 2.0, 1002.0, 7.0, -3600.0), result)
        publisher.event(Event(1, "blink", "blink", 1.9))
        publisher.beat()
    sent = dict(call.args for call in feed.send.call_args_list)
    assert list(sent)[:2] == ["onset", "indices"] and sent["status"]["clock_set_by_s"] == -3600
    assert [sent["onset"][name] for name in ("side", "frame", "captured_at")] == ["left", 60, 1002]
    assert sent["event"]["captured_at"] == 1001.9


@pytest.mark.parametrize("corner", [(0, 0), (700, 300), (1300, 470)])
def test_the_previews_points_stay_on_their_pixels_wherever_the_face_is(corner):
    picture = np.zeros((1080, 1920, 3), np.uint8)
    points = np.array([(10, 10, 0), (300, 300, 0), (600, 600, 0)], np.float32) + np.r_[corner, 0]
    for x, y, _ in points.astype(int):
        picture[y - 5 : y + 5, x - 5 : x + 5] = 255
    preview, pixels = Previewer().make(Frame(picture, 0, 0.0, 0.0), Face(points, (1920, 1080)))
    assert max(preview.size_px) == LONG_SIDE_PX
    for x, y in np.frombuffer(preview.points, np.float32).reshape(-1, 2).astype(int):
        assert pixels[y, x, 0] == 255
