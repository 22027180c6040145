import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from hemiface.api import open_session
from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Settings
from hemiface.face.measures.values import Measures
from hemiface.lab.export.bundle import Choices, export
from hemiface.lab.logic.review import Review
from hemiface.lab.storage.reanalysis import reanalyse
from hemiface.store import labels
from hemiface.store.importing import write_photos
from hemiface.store.labels import Label
from hemiface.store.metadata import DATABASE, METADATA, VIDEO, describe
from hemiface.store.session import Session
from hemiface.tracking.landmarks import NAMES
from tests.faces import story
from tests.running import until, write_video
from tests.store.made import Run, number_of, numbered, read_table, replay
from tools.bench.kill_runs import fingerprint

# Recorded by version 0.1.0 from the simulated demo patient. It must never be made again or changed.
VERSION_1 = Path(__file__).parent / "version-1"


def sql(session, script):
    with closing(sqlite3.connect(session.folder / DATABASE)) as connection:
        connection.executescript(script)


def rewrite(path, change):
    path.write_bytes(change(path.read_bytes()))


def test_the_kept_session_of_version_1_opens(tmp_path):
    before, kept = fingerprint(VERSION_1), open_session(VERSION_1)
    assert (kept.metadata.patient, kept.metadata.affected, len(kept)) == ("SIM-1", "left", 90)
    assert kept["t_s"][-1] == pytest.approx(89 / 15, abs=0.002)
    assert kept["brow_left_mm"][60] == pytest.approx(28.319, abs=0.001)
    assert kept.points().shape == (90, 74, 3) and kept.picture(89).shape == (240, 240, 3)
    (flag,) = (event for event in kept.events() if event.kind == "involuntary")
    assert (flag.side, flag.region, flag.trigger) == ("left", "mouth", "brow_raise")
    assert [(each.rater, each.text) for each in kept.annotations()] == [("Rater A", "=1+1 顔")]
    assert [each.confirmed for each in kept.verdicts()] == [True]
    assert [each.point for each in kept.corrections()] == ["lid_upper_left"]
    assert kept.session.get("example", Settings) == Settings("right", 60)
    assert open_session(VERSION_1, analysis=2).session.analysis.made_from == "points"
    export(kept.session, tmp_path / "out", Choices(corrected_by="Rater A"))
    assert len(read_table(tmp_path / "out" / "frames.csv")) == 90
    assert fingerprint(VERSION_1) == before
    again = reanalyse(Session(shutil.copytree(VERSION_1, tmp_path / "copy")))
    assert again.analysis.number == 3 and "ok" in again.arrays("status")["status"]


DAMAGE = {
    "newer metadata": (METADATA, lambda b: b'{"version": 2, "kind": ["new"]}', "newer version"),
    "newer database": (DATABASE, lambda b: b[:63] + b"\2" + b[64:], "newer version"),
    "cut metadata": (METADATA, lambda b: b[:80], "damaged"),
    "binary metadata": (METADATA, lambda b: b"\xff\xfe" * 99, "damaged"),
    "empty database": (DATABASE, lambda b: b"", "damaged"),
    "cut database": (DATABASE, lambda b: b[: len(b) // 2], "damaged"),
    "not a database": (DATABASE, lambda b: b"junk" * 999, "damaged"),
    "a hole": (DATABASE, lambda b: b[:-40_960] + bytes(8192) + b[-32_768:], "damaged"),
}


@pytest.mark.parametrize(("name", "change", "words"), DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_or_newer_session_is_named_and_left_alone(session, tmp_path, name, change, words):
    rewrite(session.folder / name, change)
    before = fingerprint(session.folder)
    uses = (Review, reanalyse, lambda s: export(s, tmp_path / "out"), lambda s: s.put("a", 1))
    for use in uses:
        with pytest.raises(HemifaceError, match=words):
            use(Session(session.folder))
    assert fingerprint(session.folder) == before and not list(tmp_path.glob("out/*"))


def test_missing_files_and_senseless_cells_are_explained(session, tmp_path):
    with pytest.raises(HemifaceError, match="not a session"):
        Session(tmp_path)
    with pytest.raises(HemifaceError, match="no analysis 2: choose from 1"):
        Session(session.folder / METADATA, 2)
    sql(session, "UPDATE points_1 SET points = x'00' WHERE frame = 9")
    with pytest.raises(HemifaceError, match="damaged"):
        list(session.frames())
    (session.folder / DATABASE).unlink()
    with pytest.raises(HemifaceError, match="is missing"):
        Session(session.folder)


def test_a_cut_video_costs_only_its_pictures(session, tmp_path):
    rewrite(session.folder / VIDEO, lambda content: content[: len(content) // 2])
    pictures = [session.pictures.get(frame) for frame in range(len(session))]
    kept = [number_of(picture) for picture in pictures if picture is not None]
    assert kept == list(range(len(kept))) and 50 < len(kept) < len(session)
    (warning,) = export(session, tmp_path / "out").warnings
    assert "cut off" in warning and len(read_table(tmp_path / "out/frames.csv")) == len(session)
    with pytest.raises(HemifaceError, match="cut off"):
        reanalyse(session)


def test_a_hole_in_the_video_shows_no_wrong_picture_and_stops_a_new_analysis(session):
    start, _, end = (
        byte for (byte,) in session.database.rows("SELECT byte FROM keyframes LIMIT 3")
    )
    start, end = start + 900, end - 200
    rewrite(session.folder / VIDEO, lambda b: b[:start] + bytes(end - start) + b[end:])
    pictures = [session.pictures.get(frame) for frame in range(60)]
    assert [n for n, p in enumerate(pictures) if p is not None and number_of(p) != n] == []
    assert pictures[25] is None and pictures[59] is not None
    with pytest.raises(HemifaceError, match="no picture at"):
        reanalyse(session)
    assert len(session.analyses()) == 1


@pytest.mark.parametrize("dropped", [(), ("-shm",), ("-shm", "-wal")])
def test_a_copy_taken_in_mid_recording_is_read_untouched_then_annotated(tmp_path, dropped):
    run = Run(tmp_path / "live").play((1, {}))
    until(lambda: len(Session(tmp_path / "live")) == 30)
    patterns = shutil.ignore_patterns(*(f"*{suffix}" for suffix in dropped))
    copy = shutil.copytree(tmp_path / "live", tmp_path / "copy", ignore=patterns)
    assert (Session(copy).state, Session(tmp_path / "live").state) == ("interrupted", "recording")
    assert run.end().state == "finished"
    before, session = fingerprint(copy), Session(copy)
    assert len(list(session.frames())) == 30 or "-wal" in dropped
    assert session.ending is None and fingerprint(copy) == before
    Review(session).add("Note", 0, 0)
    assert len(Review(session).annotations) == 1
    kept = {"session.json", "session.sqlite", "video.mkv", "visit.json"}
    assert {path.name for path in copy.iterdir()} == kept


def test_measures_and_points_are_found_by_name(session):
    """As if an older version had lacked a measure and a point, had others, and another order."""
    (before,) = session.frames(100, 101)
    about = json.loads(session.database.rows("SELECT about FROM analyses")[0][0])
    about["points"] = ["dimple" if name == "chin" else name for name in reversed(NAMES)]
    blob = before.face.points[::-1].tobytes().hex()
    sql(
        session,
        f"""ALTER TABLE measures_1 RENAME mrd1_left_mm TO dimple_mm;
        UPDATE analyses SET about = '{json.dumps(about)}';
        UPDATE points_1 SET points = x'{blob}';""",
    )
    older = Session(session.folder)
    (after,) = older.frames(100, 101)
    assert np.isnan(after.measures.left.mrd1_mm) and after.measures.right == before.measures.right
    assert older.arrays()["dimple_mm"][100] == before.measures.left.mrd1_mm
    differs = (after.face.points != before.face.points).any(axis=1)
    assert [NAMES[row] for row in np.flatnonzero(differs)] == ["chin"]
    with pytest.raises(HemifaceError, match="lacks points"):
        reanalyse(older, from_points=True)


def test_each_points_error_is_kept_and_is_unknown_in_older_sessions(tmp_path):
    (_, face), *_ = story((0.1, {}))
    errors = np.linspace(0.1, 3, len(NAMES), dtype=np.float32)
    run = Run(tmp_path / "session")
    run.step(0, 0.0, replace(face, error_px=errors))
    run.step(1, 0.1, replace(face, error_px=None))
    known, unknown = run.end().frames()
    assert np.array_equal(known.face.error_px, errors) and unknown.face.error_px is None
    (older,) = Session(VERSION_1).frames(60, 61)
    assert older.face.error_px is None


def test_a_second_analysis_lies_beside_the_first(session):
    first = repr((list(session.frames(100, 110)), session.raised_events(), session.grades()))

    def cancel(share):
        if share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        reanalyse(session, from_points=True, progress=cancel)
    second = reanalyse(session, Settings("left", 50), from_points=True)
    assert [each.number for each in session.analyses()] == [1, 2]
    assert np.nanmax(second.arrays("eye_distance_mm")["eye_distance_mm"]) == 50
    assert repr(replay(second)) == repr(second.raised_events()) != repr(session.raised_events())
    assert (
        repr((list(session.frames(100, 110)), session.raised_events(), session.grades())) == first
    )


def test_the_api_gives_arrays_with_nan_where_nothing_was_measured(session):
    recorded = open_session(str(session.folder))
    seen, points = recorded["status"] == "ok", recorded.points()
    assert 0 < seen.sum() < len(recorded) == len(points)
    assert (np.isnan(recorded["fissure_left_mm"]) == ~seen).all()
    assert (np.isnan(points[:, recorded.point_names.index("chin"), 0]) == ~seen).all()
    assert set(recorded["movement"]) == {"", "pucker"}
    with pytest.raises(HemifaceError, match="has no 1; DROP: choose from t_s"):
        recorded["1; DROP"]


@pytest.mark.parametrize("suffix", [".jpg", ".jp2", ".png", ".tif", ".webp"])
def test_a_stored_photo_is_read_as_jpeg_alone(tmp_path, suffix):
    about = describe("examination", "", "photos", Settings(), photos=True)
    session = write_photos(tmp_path / "s", about, [(numbered(1), None, Measures())])
    blob = cv2.imencode(suffix, numbered(9))[1].tobytes()
    sql(session, f"UPDATE photos SET jpeg = x'{blob.hex()}'")
    picture = session.pictures.get(0)
    assert number_of(picture) == 9 if suffix == ".jpg" else picture is None


def test_a_stored_video_is_read_as_h264_alone(session):
    write_video(session.folder / VIDEO, [numbered(0)] * 3, codec="mpeg4")
    sql(session, "DELETE FROM keyframes; INSERT INTO keyframes VALUES (0, 0)")
    assert session.pictures.get(0) is None


def test_labels_are_kept_and_a_bad_file_is_explained():
    assert labels.load_labels() == labels.BUILT_IN
    labels.save_labels(mine := (Label("Tränen <b>", span=True), Label("顔")))
    rewrite(labels.labels_path(), lambda b: b"\xef\xbb\xbf" + b.replace(b"\n", b"\r\n"))
    assert labels.load_labels() == mine
    rewrite(labels.labels_path(), lambda b: b.replace(b'"span"', b'"spam"'))
    with pytest.raises(HemifaceError, match="spam"):
        labels.load_labels()
