import socket

import av
import numpy as np
import pytest

from hemiface.errors import HemifaceError
from hemiface.live.capture import video
from hemiface.live.capture.video import Video, public_url
from tests.running import write_video

UPRIGHT = np.zeros((64, 96, 3), np.uint8)
UPRIGHT[:32, :32] = (255, 128, 0)
NOISE = list(np.random.default_rng(0).integers(0, 255, (60, 64, 96, 3), np.uint8))


def alike(a, b):
    return a.shape == b.shape and np.abs(a.astype(int) - b).mean() < 4


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("flipped", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_every_rotation_tag_gives_the_upright_picture(tmp_path, turns, flipped, mirrored):
    # A player turns anticlockwise, then flips.
    stored = np.rot90(UPRIGHT[:, ::-1] if flipped else UPRIGHT, -turns)
    path = write_video(tmp_path / "a.mp4", [stored] * 2, rotation=90 * turns, flipped=flipped)
    pictures = [picture for picture, _ in Video.from_file(path, mirrored)]
    assert len(pictures) == 2
    assert all(alike(each, UPRIGHT[:, ::-1] if mirrored else UPRIGHT) for each in pictures)


def test_times_are_true_when_the_rate_drops(tmp_path):
    times_s = [n / 30 for n in range(10)] + [1 / 3 + n / 15 for n in range(10)]
    path = write_video(tmp_path / "é 顔 %d.mp4", [UPRIGHT] * 20, times_s)
    assert [t_s for _, t_s in Video.from_file(path)] == pytest.approx(times_s, abs=2e-3)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {}),
        ("a.mp4", {"movflags": "faststart"}),
        ("a.mkv", {}),
        ("a.avi", {"codec": "mpeg4"}),
    ],
)
def test_a_cut_off_video_is_named(tmp_path, name, options):
    path = write_video(tmp_path / name, NOISE, **options)
    assert len(list(Video.from_file(path))) == len(NOISE)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(HemifaceError, match=f"{name} is cut off"):
        list(Video.from_file(path))


def test_real_clips_are_read_to_their_end(shared_data):
    for path in (shared_data / "clips").glob("*.mpg"):
        assert sum(1 for _ in Video.from_file(path)) == 75


def test_a_playlist_cannot_lead_to_another_file(tmp_path):
    write_video(tmp_path / "other.mp4", [UPRIGHT])
    (tmp_path / "a.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(HemifaceError, match="not a video"):
        Video.from_file(tmp_path / "a.mp4")


def test_sound_alone_is_refused(tmp_path):
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        stream = container.add_stream("pcm_s16le", 8000, layout="mono")
        sound = av.AudioFrame.from_ndarray(np.zeros((1, 800), np.int16), layout="mono")
        sound.sample_rate = 8000
        container.mux(stream.encode(sound))
    with pytest.raises(HemifaceError, match="no pictures"):
        Video.from_file(tmp_path / "a.mkv")


@pytest.mark.parametrize(("limit", "remedy"), [("VIDEO_PIXELS", "scale"), ("VIDEO_HOURS", "split")])
def test_limits_are_checked_on_opening(tmp_path, monkeypatch, limit, remedy):
    path = write_video(tmp_path / "a.mp4", [UPRIGHT] * 3)
    monkeypatch.setattr(video, limit, 0)
    with pytest.raises(HemifaceError, match=remedy):
        Video.from_file(path)


@pytest.mark.parametrize(
    "url",
    ["rtsp://me:secret@cam/a", "rtsp://me:se/c#r@et@cam:554/a", "rtsp://cam/secret?pwd=secret"],
)
def test_a_public_url_has_no_password(url):
    assert public_url(url) == "rtsp://cam"


def test_colours_that_cannot_be_converted_are_not_called_damage(tmp_path):
    with av.open(str(path := tmp_path / "a.mp4"), "w") as container:
        stream = container.add_stream("libx264", 30, width=96, height=64)
        stream.codec_context.colorspace = 8  # YCgCo
        container.mux(stream.encode(av.VideoFrame.from_ndarray(UPRIGHT, "bgr24")))
        container.mux(stream.encode())
    with pytest.raises(HemifaceError, match=r"colours .* YCgCo"):
        list(Video.from_file(path))


def test_a_stream_that_refuses_does_not_show_its_password():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(HemifaceError, match="Cannot open the stream") as failure:
            Video.from_url(f"rtsp://me:secret@127.0.0.1:{ours.getsockname()[1]}/a")
    assert "secret" not in str(failure.value)
