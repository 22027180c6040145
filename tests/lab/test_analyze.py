import csv
import json
import stat

import numpy as np
import pytest
from PIL import Image

from tests.running import face_picture, hemiface, write_video


def table(folder, name):
    with (folder / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """Good and bad files in one folder, and the run over them."""
    folder = tmp_path_factory.mktemp("visité 顔")
    face = face_picture()
    Image.fromarray(face[..., ::-1]).save(folder / "=a.png")
    write_video(folder / "b clip.mp4", [face] * 8 + [np.full_like(face, 128)] * 4)
    (folder / "c.jpg").touch()
    (folder / "d.mp4").write_text("not a video")
    (folder / "._a.jpg").write_text("litter")
    return folder, hemiface("analyze", folder, "--out", folder / "out", "--json", "--cores", 2)


def test_bad_files_are_named_and_the_others_are_done_in_order(mixed):
    folder, run = mixed
    assert run.returncode == 1
    empty, junk = run.stderr.splitlines()
    assert "c.jpg is empty" in empty and "d.mp4" in junk
    assert [each["frames"] for each in json.loads(run.stdout)["files"]] == [1, 12, 0, 0]
    frames, points = table(folder / "out", "frames.csv"), table(folder / "out", "points.csv")
    expected = [("'=a.png", "0"), *(("b clip.mp4", str(n)) for n in range(12))]
    assert [(row["source"], row["frame"]) for row in frames] == expected
    assert [(row["source"], row["frame"]) for row in points] == expected
    assert [row["status"] for row in frames] == ["ok"] * 9 + ["no_face"] * 4
    assert frames[-1]["index_global"] == points[-1]["corner_left_x"] == ""
    assert float(points[0]["corner_left_x"]) > float(points[0]["corner_right_x"])


def test_results_are_private_and_are_not_overwritten(mixed):
    out = mixed[0] / "out"
    before = {path.name: path.read_bytes() for path in out.iterdir()}
    plots = {"indices-002-b clip.png", "indices-photos.png"}
    assert set(before) == {"frames.csv", "points.csv", "events.csv", *plots}
    assert all(stat.S_IMODE(path.stat().st_mode) & 0o077 == 0 for path in (out, *out.iterdir()))
    again = hemiface("analyze", mixed[0], "--out", out)
    assert again.returncode == 1 and "--overwrite" in again.stderr
    assert before == {path.name: path.read_bytes() for path in out.iterdir()}


def test_a_mirrored_photo_gives_the_same_sides_and_its_own_pixels(mixed, tmp_path):
    Image.fromarray(face_picture()[:, ::-1, ::-1]).save(tmp_path / "a.png")
    run = hemiface("analyze", tmp_path / "a.png", "--mirrored", "--out", tmp_path)
    assert (run.returncode, run.stderr) == (0, "")
    plain, mirrored = (table(out, "frames.csv")[0] for out in (mixed[0] / "out", tmp_path))
    assert {**plain, "source": ""} == {**mirrored, "source": ""}
    plain, mirrored = (table(out, "points.csv")[0] for out in (mixed[0] / "out", tmp_path))
    total = float(plain["corner_left_x"]) + float(mirrored["corner_left_x"])
    assert total == pytest.approx(face_picture().shape[1], abs=0.01)
