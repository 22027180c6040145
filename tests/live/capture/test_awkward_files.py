"""Files whose times or shapes are told in an unusual way."""

import struct
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from hemiface.errors import HemifaceError
from hemiface.face.analysis.core import Core
from hemiface.live.capture.photo import read_photo
from hemiface.live.capture.video import Video
from tests.running import face_picture, write_video
from tests.store.made import number_of, numbered

COUNT = 60
PICTURES = [numbered(n) for n in range(COUNT)]
TRUE_S = np.arange(COUNT) / 30


@pytest.fixture(scope="module")
def cases(shared_data):
    if not (folder := shared_data.parent / "cases").is_dir():
        pytest.skip(f"needs the files in {folder}")
    return folder


@pytest.fixture(scope="module")
def core():
    return Core(device="cpu")


def encode(path, pictures, fps=30, restamp=None, aspect=None, tags=(), sound=False, **options):
    """`restamp` gives each packet's number and stamp in seconds another stamp."""
    muxing = {"movflags": "use_metadata_tags"} if tags else {}
    with av.open(str(path), "w", container_options=muxing) as container:
        container.metadata.update(tags)
        stream = container.add_stream("libx264", fps, options={"bf": "0", **options})
        stream.height, stream.width = pictures[0].shape[:2]
        if aspect:
            stream.codec_context.sample_aspect_ratio = aspect
        if sound:
            track = container.add_stream("aac", 8000, layout="mono")
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 2048), np.float32), "fltp", "mono")
            silence.sample_rate = 8000
            container.mux([*track.encode(silence), *track.encode()])
        frames = [av.VideoFrame.from_ndarray(picture.copy(), "bgr24") for picture in pictures]
        packets = [packet for frame in (*frames, None) for packet in stream.encode(frame)]
        for number, packet in enumerate(packets):
            if restamp:
                packet.pts = round(restamp(number, number / fps) * fps)
            container.mux(packet)
    return path


def assert_true_times(path, true_s=TRUE_S):
    read = [(number_of(picture), t_s) for picture, t_s in Video.from_file(path)]
    assert [number for number, _ in read] == list(range(len(true_s)))
    assert [t_s for _, t_s in read] == pytest.approx(true_s, abs=0.002)


@pytest.mark.parametrize(
    "name",
    [
        *("reordered_frames.avi", "repeated_stamps.mkv", "stray_stamp.ts", "clock_wraps.ts"),
        "slow_motion.mp4",
    ],
)
def test_a_reported_file_has_the_plain_ones_times(cases, name):
    plain, other = ([t for _, t in Video.from_file(cases / each)] for each in ("plain.mp4", name))
    assert plain[-1] == pytest.approx(4.37, abs=0.01) and other == pytest.approx(plain, abs=0.002)


@pytest.mark.parametrize("name", ["a.avi", "a.mkv", "a.ts", "a.flv", "a.mp4"])
@pytest.mark.parametrize("held_back", [3, 16])
def test_frames_that_are_stored_out_of_order(tmp_path, name, held_back):
    options = {"bf": str(held_back), "x264-params": "b-adapt=0:scenecut=0"}
    assert_true_times(encode(tmp_path / name, PICTURES, **options))


@pytest.mark.parametrize("name", ["a.mkv", "a.ts"])
@pytest.mark.parametrize("strays", [{0}, {20}, {20, 21, 22, 40}, {COUNT - 1}])
def test_stray_stamps(tmp_path, name, strays):
    path = encode(tmp_path / name, PICTURES, restamp=lambda n, t_s: t_s + 5 * (n in strays))
    assert_true_times(path)


def test_a_hole_stays_a_hole(tmp_path):
    true_s = TRUE_S + 2 * (TRUE_S > 1)
    assert_true_times(write_video(tmp_path / "a.mkv", PICTURES, list(true_s)), true_s)


def test_streams_that_were_joined_end_to_end(tmp_path):
    halves = [encode(tmp_path / f"{n}.ts", PICTURES[n : n + 30]).read_bytes() for n in (0, 30)]
    (tmp_path / "a.ts").write_bytes(b"".join(halves))
    assert_true_times(tmp_path / "a.ts")


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.ts"])
@pytest.mark.parametrize("spoilt", ["cut", 0, 30, COUNT - 5])
def test_more_threads_give_the_same_frames_and_the_same_complaint(tmp_path, name, spoilt):
    path = encode(tmp_path / name, PICTURES, g="10")
    if spoilt == "cut":
        path.write_bytes(path.read_bytes()[: 3 * path.stat().st_size // 4])
    else:
        with av.open(str(path)) as video:
            packet = [bytes(each) for each in video.demux() if each.size][spoilt][:100]
        before, _, after = path.read_bytes().rpartition(packet)
        path.write_bytes(before + b"\x7f" * len(packet) + after)

    def read(threads):
        seen = []
        try:
            (video := Video.from_file(path)).decode_on(threads)
            seen.extend(t_s for _, t_s in video)
        except HemifaceError as error:
            seen.append(str(error))
        return seen

    assert read(4) == read(1)


def test_a_transport_stream_that_lost_part_of_a_picture_is_still_named(tmp_path):
    noise = list(np.random.default_rng(0).integers(0, 255, (9, 96, 96, 3), np.uint8))
    whole = encode(tmp_path / "a.ts", noise).read_bytes()
    (tmp_path / "a.ts").write_bytes(whole[: 10 * 188] + whole[14 * 188 :])
    with pytest.raises(HemifaceError, match="damaged"):
        list(Video.from_file(tmp_path / "a.ts"))


@pytest.mark.parametrize(
    ("capture_fps", "sound", "true_fps", "note"),
    [
        ("240.000000", False, 240, "at which it was filmed"),
        ("2", False, 2, "at which it was filmed"),
        ("120", True, 30, "give the original"),
        ("60", True, 30, None),
        ("30", False, 30, None),
        ("0", False, 30, None),
        ("nan", False, 30, None),
        ("fast", False, 30, None),
    ],
)
def test_slow_motion_and_time_lapse(tmp_path, capture_fps, sound, true_fps, note):
    tags = {"com.android.capture.fps": capture_fps}
    path = encode(tmp_path / "a.mp4", PICTURES, tags=tags, sound=sound)
    assert_true_times(path, np.arange(COUNT) / true_fps)
    assert [note in each for each in Video.from_file(path).notes] == [True] * bool(note)


@pytest.mark.parametrize("held_back", ["0", "3"])
@pytest.mark.parametrize("later_px", [48, 96])
@pytest.mark.parametrize("threads", [1, 4])
def test_pixels_that_change_shape_within_a_video(tmp_path, later_px, held_back, threads):
    shapes = ((96, Fraction(1)), (later_px, Fraction(2)))
    parts = [
        encode(
            tmp_path / "a.ts", [numbered(1, (px, 48))] * 9, aspect=aspect, bf=held_back
        ).read_bytes()
        for px, aspect in shapes
    ]
    (tmp_path / "a.ts").write_bytes(b"".join(parts))
    (video := Video.from_file(tmp_path / "a.ts")).decode_on(threads)
    widths = [picture.shape[1] for picture, _ in video]
    assert widths == [96] * 9 + [2 * later_px] * 9


def test_a_turn_that_only_the_first_frame_tells_of(tmp_path):
    with av.open(str(encode(tmp_path / "a.ts", PICTURES[:5]))) as old:
        video = old.streams.video[0]
        with av.open(str(tmp_path / "b.ts"), "w") as new:
            stream = new.add_stream_from_template(video)
            turn = av.BitStreamFilterContext(
                "h264_metadata=display_orientation=insert:rotate=90", video
            )
            for packet in old.demux(video):
                for each in turn.filter(packet) if packet.size else ():
                    each.stream = stream
                    new.mux(each)
    assert [each.shape for each, _ in Video.from_file(tmp_path / "b.ts")] == [(64, 48, 3)] * 5


def test_the_reported_photos_are_measured(cases, core):
    plain = core.photo(next(iter(Video.from_file(cases / "plain.mp4")))[0])[1]
    wide = core.photo(read_photo(cases / "wide_pixels.jpg"))[1]
    assert wide.left.fissure_mm == pytest.approx(plain.left.fissure_mm, abs=0.5)
    assert core.photo(read_photo(cases / "turned_grey.tif"))[1].status == "ok"


def alike(a, b):
    return a.shape == b.shape and np.abs(a.astype(int) - b).mean() < 3


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "bmp"])
def test_a_scan_with_two_densities(tmp_path, suffix):
    face = face_picture()
    height, width = face.shape[:2]
    Image.fromarray(face[..., ::-1]).resize((width, height // 2)).save(
        tmp_path / f"a.{suffix}", dpi=(200, 100)
    )
    assert alike(read_photo(tmp_path / f"a.{suffix}"), face)
    Image.fromarray(face[..., ::-1]).save(tmp_path / f"b.{suffix}", dpi=(300, 1))
    assert alike(read_photo(tmp_path / f"b.{suffix}"), face)


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
def test_wide_pixels_in_a_turned_photo(tmp_path, suffix):
    exif, face = Image.Exif(), face_picture()
    exif[0x0112] = 6
    stored = Image.fromarray(np.rot90(face[..., ::-1]))
    stored = stored.resize((stored.width // 2, stored.height))
    stored.save(tmp_path / f"a.{suffix}", dpi=(100, 200), exif=exif)
    assert alike(read_photo(tmp_path / f"a.{suffix}"), face)


@pytest.mark.parametrize("mode", ["L", "P", "RGBA", "CMYK", "I;16"])
@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, 3)])
def test_an_uncompressed_tiff_that_is_turned(tmp_path, mode, orientation, turns):
    upright = numbered(0b101100111001)
    stored = Image.fromarray(np.rot90(upright[..., 0], turns)).convert(mode)
    stored.save(tmp_path / "a.tif", tiffinfo={0x0112: orientation})
    assert alike(read_photo(tmp_path / "a.tif"), upright)


@pytest.mark.parametrize("suffix", ["tif", "png"])
@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_fewer_bits_in_a_file_of_sixteen(tmp_path, bits, colour, suffix):
    face = face_picture() if colour else face_picture()[..., 1:2]
    cv2.imwrite(str(tmp_path / f"a.{suffix}"), face.astype(np.uint16) << bits - 8)
    read = read_photo(tmp_path / f"a.{suffix}", mirrored=True)
    assert alike(read, np.broadcast_to(face[:, ::-1], read.shape))


def test_a_tiff_of_twelve_packed_bits_or_of_fractions(tmp_path):
    grey = face_picture()[:200, :200, 1]
    one, two = grey.reshape(-1, 2).T
    packed = np.column_stack([one, two >> 4, two << 4]).astype(np.uint8).tobytes()
    tags = {256: 200, 257: 200, 258: 12, 259: 1, 262: 1, 273: 110, 278: 200, 279: len(packed)}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    (tmp_path / "a.tif").write_bytes(b"II*\0\x08\0\0\0\x08\0" + entries + bytes(4) + packed)
    Image.fromarray(grey / np.float32(255)).save(tmp_path / "b.tif")
    for name in ("a.tif", "b.tif"):
        assert alike(read_photo(tmp_path / name)[..., 0], grey)
