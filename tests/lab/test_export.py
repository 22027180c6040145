import codecs
import json
import sys
from itertools import pairwise

import pympi
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from hemiface.clinic.logic.entries import Entries
from hemiface.clinic.storage.examination import EXAMINATION
from hemiface.clinic.storage.scores import save_rating
from hemiface.errors import HemifaceError
from hemiface.face.columns import EVENT_COLUMNS
from hemiface.lab.export.bundle import Choices, export
from hemiface.lab.export.elan import write_elan
from hemiface.lab.export.episodes import Episode
from hemiface.lab.logic.review import Review
from hemiface.practice.logic.programme import Programme, plain_exercise
from hemiface.practice.logic.repetition import Repetition
from hemiface.practice.storage.practice import PROGRAMME, REPETITION
from hemiface.store.tables import Tables
from tests.clinic.made import examination, poses
from tests.lab.test_review import FRAME, raise_lid
from tests.store.made import AWKWARD, Run, read_table
from tools.bench.kill_runs import fingerprint


@pytest.fixture
def rated(session):
    review = Review(session, "Zelda <i>")
    for number, text in enumerate(AWKWARD):
        review.add(text, number, 0, text)
    review.add("Zelda's label", 0.5, 4, "Zelda's note")
    review.add("Spasm", 8, None)
    review.judge(review.following("involuntary", 0, None, 1), False)
    raise_lid(review, 5)
    return session


def test_tables_have_a_row_for_each_frame_and_a_meaning_for_each_column(rated, tmp_path):
    export(rated, out := tmp_path / "out")
    frames, points = read_table(out / "frames.csv"), read_table(out / "points.csv")
    assert [row["frame"] for row in frames] == [row["frame"] for row in points]
    assert [float(row["t_s"]) for row in frames] == pytest.approx(
        rated.arrays("t_s")["t_s"], abs=1e-6
    )
    assert (frames[170]["status"], frames[170]["index_eye"], points[170]["brow_left_x"]) == (
        "no_face",
        "",
        "",
    )
    events = read_table(out / "events.csv")
    assert tuple(events[0])[: len(EVENT_COLUMNS) - 1] == EVENT_COLUMNS[:-1]
    flags = [
        (e["side"], e["trigger"], e["rejected_by"]) for e in events if e["kind"] == "involuntary"
    ]
    assert flags == [("left", "pucker", "Zelda <i>"), ("left", "pucker", "")]
    (unended,) = (event for event in events if event["complete"] == "0")
    assert float(unended["duration_s"]) == pytest.approx(rated.span_s[1] - 8, abs=1e-6)

    units = {
        (r["file"], r["column"]): r["unit"]
        for r in read_table(out / "dictionary.csv")
        if r["description"]
    }
    tables = [path for path in out.glob("*.csv") if path.name != "dictionary.csv"]
    assert set(units) == {(path.name, name) for path in tables for name in read_table(path)[0]}
    assert (units["frames.csv", "brow_left_mm"], units["points.csv", "brow_left_x"]) == ("mm", "px")
    assert sys.platform == "win32" or not any(
        p.stat().st_mode & 0o077 for p in (out, *out.iterdir())
    )


def test_rows_are_those_that_analyze_writes(tmp_path):
    source, covered = '=a,"b"\n.mp4', (("ok", "covered", "ok"), ("blurred", "ok", "ok"))
    beats = ((0.3, {}), (0.2, None), (0.3, {"sight": covered}), (0.2, {"yaw": 70}))
    run = Run(tmp_path / "s", source, video=False).play((1, {}), *beats)
    session = run.end()
    export(session, tmp_path / "out")
    with Tables(tmp_path) as tables:
        for row, result in zip(session.frames(), run.results, strict=True):
            tables.add_frame(source, row.frame, row.face, result)

    def values(path):
        cells = (cell for row in read_table(path) for n, cell in row.items() if n != "captured_at")
        return [float(cell) if cell[-1:].isdigit() and cell[0] != "'" else cell for cell in cells]

    for name in ("frames.csv", "points.csv"):
        assert values(tmp_path / "out" / name) == pytest.approx(values(tmp_path / name), abs=2e-6)


def test_a_correction_is_beside_the_machines_unless_asked_to_replace_it(rated, tmp_path):
    export(rated, plain := tmp_path / "plain")
    export(rated, theirs := tmp_path / "theirs", Choices(corrected_by="Zelda <i>"))
    (move,), (beside,) = (read_table(plain / f"corrected_{n}.csv") for n in ("points", "frames"))
    assert beside.pop("rater") == move["rater"] == "Zelda <i>"
    for folder, whose in ((plain, "machine_y"), (theirs, "rater_y")):
        assert read_table(folder / "points.csv")[FRAME]["lid_upper_left_y"] == move[whose]
    old, new = (read_table(folder / "frames.csv") for folder in (plain, theirs))
    (changed,) = (after for before, after in zip(old, new, strict=True) if before != after)
    assert beside == changed and beside["movement"] == "pucker"
    assert float(beside["excursion_eye_left_mm"]) < float(old[FRAME]["excursion_eye_left_mm"]) - 2
    with pytest.raises(HemifaceError, match="choose from Zelda"):
        export(rated, tmp_path / "none", Choices(corrected_by="B"))


def test_every_table_says_when_its_rows_were_captured(rated, tmp_path):
    export(rated, out := tmp_path / "out")
    times_s = rated.arrays("t_s")["t_s"]
    tables = [read_table(path) for path in out.glob("*.csv") if path.name != "dictionary.csv"]
    tables.append(read_table(out / "events.tsv", delimiter="\t"))
    assert len(tables) == 7 and all(tables)
    for row in (row for table in tables for row in table):
        t_s = row.get("t_s") or row.get("onset_s") or row.get("onset") or times_s[int(row["frame"])]
        assert float(row["captured_at"]) == pytest.approx(1e9 + float(t_s), abs=1e-5, rel=0)
    assert (out / "events.csv").read_bytes().startswith(codecs.BOM_UTF8)
    assert (out / "events.tsv").read_bytes().startswith(b"onset")


def test_awkward_text_stays_text_in_every_format(rated, tmp_path):
    export(rated, out := tmp_path / "out")
    notes = [row for row in read_table(out / "events.csv") if row["duration_s"] == "0.0"]
    assert (
        [row["text"] for row in notes] == [row["label"] for row in notes] == ["'=1+1", *AWKWARD[1:]]
    )

    lines = (out / "events.tsv").read_bytes().decode().removesuffix("\n").split("\n")
    assert len({line.count("\t") for line in lines}) == 1 and not any(
        "\t\t" in line for line in lines
    )
    rows = read_table(out / "events.tsv", delimiter="\t")
    assert len(rows) == len(lines) - 1 and list(rows[0])[:3] == ["onset", "duration", "trial_type"]
    texts = [row["text"].removeprefix("'") for row in rows if row["duration"] == "0.0"]
    plain = [codecs.escape_decode(text.encode())[0].decode() for text in texts]
    assert plain == [text.removeprefix("'") for text in AWKWARD]
    sidecar = json.loads((out / "events.json").read_bytes())
    assert list(sidecar) == list(rows[0]) and sidecar["onset"]["Units"] == "s"
    assert {row["trial_type"] for row in rows} <= set(sidecar["trial_type"]["Levels"])

    elan = pympi.Eaf(str(out / "session.eaf"))
    tiers = [name for name in elan.tiers if name in ("Zelda <i>", "Zelda <i> (2)")]
    found = sorted(each for name in tiers for each in elan.get_annotation_data_for_tier(name))
    assert [value for start, end, value in found if end - start == 33] == list(AWKWARD)
    below = sorted(n for t in tiers for n in elan.get_ref_annotation_data_for_tier(f"{t}: notes"))
    assert [note for start, end, note, _ in below if end - start == 33] == list(AWKWARD)
    assert len(elan.get_annotation_data_for_tier("Hemiface flags left eye")) == 2
    assert elan.get_annotation_data_for_tier("Zelda <i>: verdicts")[0][2] == "rejected"
    assert elan.media_descriptors[0]["RELATIVE_MEDIA_URL"] == "./../Zelda-session/video.mkv"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(st.floats(0, 9), st.floats(0, 3), st.text(max_size=4), st.text(max_size=2)),
        max_size=8,
    )
)
def test_elan_tiers_hold_any_annotations_with_no_overlap(original, tmp_path, spans):
    episodes = [Episode(at, long, "annotation", label, rater=who) for at, long, label, who in spans]
    write_elan(tmp_path / "a.eaf", episodes, original.metadata.started_at)
    elan = pympi.Eaf(str(tmp_path / "a.eaf"))
    tiers = [sorted(elan.get_annotation_data_for_tier(name)) for name in elan.tiers]
    assert sum(map(len, tiers)) == len(spans)
    assert all(start < end for tier in tiers for start, end, _ in tier)
    assert all(one[1] <= other[0] for tier in tiers for one, other in pairwise(tier))


def test_a_deidentified_export_holds_nothing_that_names_or_dates_anyone(rated, tmp_path):
    def filmer(*_):
        pytest.fail("no pictures may be drawn")

    Run(rated.folder, "Zelda.mp4", patient="Zelda-77", resume=True).play((0.2, {})).end()
    export(rated, out := tmp_path / "out")
    choices = Choices(deidentify=True, corrected_by="Zelda <i>", overwrite=True)
    done = export(rated, out, choices, filmer)
    assert {path.name for path in out.iterdir()} == set(done.files)
    assert not any("points" in name or name.endswith((".mp4", ".mkv")) for name in done.files)
    everything = "".join(path.name + path.read_text("utf-8") for path in out.iterdir())
    day = rated.metadata.started_at.date().isoformat()
    for secret in ("Zelda", day, tmp_path.name, "video.mkv", "1000000", "_px", "bold", "顔", "1+1"):
        assert secret not in everything
    events = read_table(out / "events.csv")
    assert {e["rater"] for e in events} == {e["rejected_by"] for e in events} == {"", "rater-1"}
    assert {"Spasm", "label-1", "pucker"} <= {event["label"] for event in events}
    frames = read_table(out / "frames.csv")
    assert {row["source"] for row in frames} == {"session"} and len(frames) == len(rated)
    assert float(frames[FRAME]["fissure_left_mm"]) > 0
    with pytest.raises(HemifaceError, match="folder of its own"):
        export(rated, rated.folder, choices)


def test_an_examination_and_practice_are_exported_with_or_without_names(session, tmp_path):
    own = dict.fromkeys(("patient", "source", "protocol", "model", "caveat"), "Zelda")
    made = replace(examination(poses(0.3)), notes=("Zelda.jpg",), **own)
    save_rating(session.folder, Entries(4, treatment="Zelda's toxin"))
    export(session, tmp_path / "entries")
    assert read_json(tmp_path / "entries/examination.json")["clinician"]["house_brackmann"] == 4
    assert not (tmp_path / "entries/practice.json").exists()

    session.put(EXAMINATION, made)
    session.put(PROGRAMME, Programme("Zelda's", (plain_exercise("pucker"),)))
    session.put(REPETITION, Repetition(0, "pucker", 1, 2, True, "clean", (), 3, 4, 0.75, 2, (), 1))
    for deidentify in (False, True):
        export(session, out := tmp_path / "out", Choices(deidentify, overwrite=True))
        told, practice = read_json(out / "examination.json"), read_json(out / "practice.json")
        assert (told["house_brackmann"], told["affected"]) == (made.grade.house_brackmann, "left")
        assert (told["clinician"]["house_brackmann"], len(told["takes"])) == (4, 9)
        assert practice["programme"]["exercises"][0]["movement"] == "pucker"
        assert [each["left_mm"] for each in practice["repetitions"]] == [3]
        for secret, document in (("Zelda", told), ("2025-03-14", told), ("Zelda", practice)):
            assert (secret in str(document)) != deidentify


def read_json(path):
    return json.loads(path.read_bytes())


def test_an_export_replaces_nothing_unasked_and_leaves_nothing_when_cancelled(session, tmp_path):
    def filmer(*_):
        raise KeyboardInterrupt

    export(session, out := tmp_path / "out")
    before = fingerprint(out)
    with pytest.raises(HemifaceError, match="already holds"):
        export(session, out)
    with pytest.raises(KeyboardInterrupt):
        export(session, out, Choices(overwrite=True), filmer)
    with pytest.raises(HemifaceError, match="no video between"):
        export(session, out, Choices(clip_s=(50, 60), overwrite=True), filmer)
    assert fingerprint(out) == before


def test_a_session_with_no_frames_exports(tmp_path):
    done = export(Run(tmp_path / "s").end(), tmp_path / "out", filmer=pytest.fail)
    assert not done.warnings and read_table(tmp_path / "out" / "frames.csv") == []
