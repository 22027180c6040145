"""Awkward files and folders, given to each command that takes them."""

import json
import os
import shutil
import struct
import subprocess
import tracemalloc

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from hemiface.clinic.logic.protocol import load_protocol, protocol_file
from hemiface.live.capture.limits import PHOTO_BYTES
from hemiface.live.capture.photo import read_photo
from tests.running import HEMIFACE, environment, face_picture, write_video

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
CLIP, SESSION, PHOTOS = "clip é顔 %d#?.mp4", "session é顔 %20#?", "photos [1]"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a command among the files, as someone whom permissions bind."""
    bound = []
    if os.geteuid() == 0:
        bound = ["setpriv", "--bounding-set", "-dac_override,-dac_read_search"]
        if not shutil.which("setpriv") or subprocess.run([*bound, "true"]).returncode:
            pytest.skip("needs an ordinary user, or setpriv")
    folder = tmp_path_factory.mktemp("files")

    def run(*arguments):
        options = {"cwd": folder, "env": environment(), "timeout": 120}
        return subprocess.run(
            [*bound, *HEMIFACE, *arguments], capture_output=True, text=True, **options
        )

    run.folder = folder
    whole = write_video(folder / CLIP, [face_picture()] * 6, movflags="faststart").read_bytes()
    (folder / "cut.mp4").write_bytes(whole[:-20])
    (folder / "empty.mp4").touch()
    (folder / "junk.mp4").write_text("not a video")
    write_video(folder / "long.mkv", [np.zeros((16, 16, 3), np.uint8)] * 3, [0, 1, 49 * 3600])
    (photos := folder / PHOTOS).mkdir()
    Image.fromarray(face_picture()[..., ::-1]).save(photos / "rest.jpg")
    for litter in ("._rest.jpg", ".DS_Store", "Thumbs.db"):
        (photos / litter).write_text("litter")
    (photos / "IMG_0042.jpg").touch()
    wide = bytearray((photos / "rest.jpg").read_bytes())
    struct.pack_into(">HH", wide, wide.index(b"\xff\xc0") + 5, 60_000, 60_000)
    (photos / "pucker.jpg").write_bytes(wide)
    Image.new("RGB", (8, 8)).save(photos / "snarl.webp")
    os.truncate(photos / "snarl.webp", PHOTO_BYTES + 1)  # sparse
    (folder / "read-only").mkdir(0o555)
    (folder / "locked").mkdir(0)
    assert run("import", CLIP, "--out", SESSION).returncode == 0
    yield run
    (folder / "locked").chmod(0o700)


def refusal(done):
    assert done.returncode == 1
    (sentence,) = done.stderr.splitlines()
    return sentence


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("monitor", "junk.mp4", "--headless"), "junk.mp4 is cut off, or is not a video"),
        (("exam", "long.mkv", "--headless"), "long.mkv is over 48 hours"),
        (("exercise", "empty.mp4", "--headless", "--movement", "pucker"), "empty.mp4 is empty"),
        (("bedside", "locked/a.mp4", "--headless"), "locked/a.mp4 (Permission denied)"),
        (("import", "cut.mp4"), "cut.mp4 is cut off or damaged"),
        (("import", f"{PHOTOS}/rest.jpg"), "rest.jpg is a photo"),
        (("grade", "locked/visit"), "locked/visit (Permission denied)"),
        (("review", "junk.mp4"), "junk.mp4 is not a session"),
    ],
)
def test_a_bad_input_gets_one_sentence(run, run_dir, arguments, cause):
    assert cause in refusal(run(*arguments))


@pytest.mark.parametrize(
    "arguments",
    [
        ("analyze", CLIP),
        ("import", CLIP),
        ("export", SESSION),
        ("report", SESSION),
        ("compare", SESSION, CLIP),
    ],
)
def test_a_read_only_folder_is_named_and_left_alone(run, arguments):
    assert "read-only" in refusal(run(*arguments, "--out", "read-only"))
    assert not any((run.folder / "read-only").iterdir())


def test_earlier_results_are_kept(run):
    assert run("export", SESSION, "--no-video", "--out", "out").returncode == 0
    (run.folder / "out" / "report.pdf").write_text("mine")
    before = {path: path.read_bytes() for path in (run.folder / "out").iterdir()}
    for arguments in (("export", SESSION), ("analyze", CLIP), ("report", SESSION)):
        assert "--overwrite" in refusal(run(*arguments, "--out", "out"))
    assert before == {path: path.read_bytes() for path in (run.folder / "out").iterdir()}


def test_grade_names_each_bad_photo_and_uses_the_rest(run):
    done = run("grade", PHOTOS, "--json")
    assert done.returncode == 1 and json.loads(done.stdout)
    empty, wide, heavy = done.stderr.splitlines()
    assert "IMG_0042.jpg is empty" in empty
    assert "pucker.jpg has over 250 megapixels" in wide
    assert "snarl.webp is over 1 GB" in heavy


def test_analyze_goes_on_past_a_locked_folder(run):
    done = run("analyze", "locked", "locked/a.jpg", CLIP, "--out", "some", "--cores", "1", "--json")
    assert done.returncode == 1
    assert [each["frames"] for each in json.loads(done.stdout)["files"]] == [0, 0, 6]
    assert done.stderr.count("Permission denied") == 2


def test_48_megapixels_come_upright_without_spare_copies(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    sideways = cv2.resize(np.rot90(face_picture()[..., ::-1]), (6048, 8064))
    Image.fromarray(sideways).save(tmp_path / "a.jpg", exif=exif)
    tracemalloc.start()
    picture = read_photo(tmp_path / "a.jpg")
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert picture.shape == (6048, 8064, 3) and peak_bytes < 1.3 * picture.nbytes
    small = cv2.resize(picture, face_picture().shape[1::-1])
    assert cv2.absdiff(small, face_picture()).mean() < 3


def test_a_protocol_as_typed_in_a_word_processor(tmp_path):
    text = protocol_file("nine_poses").read_text("utf-8").replace('"brow_raise"', '"Brow raise"')
    (tmp_path / "p.toml").write_bytes(text.replace(" ", "\xa0").replace("\n", "\r").encode())
    assert load_protocol(str(tmp_path / "p.toml")) == load_protocol("nine_poses")
