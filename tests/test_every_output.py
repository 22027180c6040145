"""Every region, label, status, warning and reason goes through every output. The values come from
their tables, so that a new one cannot break a reader unseen."""

import json
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import count, cycle, product
from typing import get_args
from unittest.mock import Mock

import pylsl
import pytest
import zmq
from msgspec.structs import replace
from rich.console import Console

from hemiface.bedside.logic.advisory import LABELS, Advisory, Finding
from hemiface.bus.client import Client
from hemiface.bus.feed import Feed
from hemiface.bus.server import Server
from hemiface.clinic.storage.examination import EXAMINATION
from hemiface.face.analysis.analyzer import Analyzer
from hemiface.face.analysis.result import Settings
from hemiface.face.event import Event
from hemiface.face.grading.estimate import Danger, Grade, Warnings, Withheld
from hemiface.face.measures.values import Measures
from hemiface.face.tables.regions import FLAG_TABLE
from hemiface.lab.analyze.indices import IndexSeries, plot_indices
from hemiface.lab.logic.review import Review
from hemiface.lab.ui.window import ReviewPage
from hemiface.live.capture.frame import Frame
from hemiface.live.lsl.bridge import LslBridge
from hemiface.live.plan import Plan
from hemiface.live.publisher import Publisher
from hemiface.screens.monitor import terminal
from hemiface.screens.monitor.window import MonitorWindow
from hemiface.store.metadata import describe
from hemiface.store.places import patient_folder
from hemiface.store.session import Session
from hemiface.store.tables import Tables
from hemiface.store.writer import SessionWriter
from hemiface.vocabulary import ALL_REGIONS, MOVEMENTS, REGIONS, SIDES, Status
from tests.clinic.made import examination, poses
from tests.clinic.test_reports import text_of
from tests.faces import PICTURE_PX, story
from tests.running import hemiface, until
from tests.store.made import numbered, read_table

STATUSES, REASONS = get_args(Status), get_args(Withheld)
WARNINGS = Warnings("left", True, SIDES, (2, 1), True)
GRADES = (
    *(Grade(withheld=reason, affected="left", needs=("brow_raise",)) for reason in REASONS),
    Grade(withheld="central", warnings=WARNINGS),
    *(Grade(n + 1, tuple(float(n == k) for k in range(6)), "right") for n in range(6)),
)
FPS = 5


def all_events():
    ids, sides = count(1), cycle(SIDES)
    flags = [(region, FLAG_TABLE[region].label) for region in ALL_REGIONS]
    for (region, label), side in product(flags, SIDES):
        yield Event(next(ids), "involuntary", label, 0, 0.2, side, region, "pucker", 2.5)
    for region in ALL_REGIONS:
        yield Event(next(ids), "involuntary", "spasm", 0, 0.2, next(sides), region, None, 2.5)
    for movement in MOVEMENTS:
        yield Event(next(ids), "movement", movement, 0, 0.2)
    yield Event(next(ids), "blink", "blink", 0, 0.2, "left", "eye", size_mm=8.0)
    for label in LABELS:
        yield Advisory(next(ids), Finding(label, next(sides), 3.0), 0).event(0.2, "resolved")


EVENTS = [replace(event, onset_s=n / FPS) for n, event in enumerate(all_events())]
EVENT_LABELS = {(event.label, event.region or "") for event in EVENTS}


@pytest.fixture(scope="module")
def run():
    """A frame, its face and its result for each event, with the other values taking turns."""
    analyzer = Analyzer(Settings())
    for t_s, face in story((3, {}), fps=FPS):
        rested = analyzer.step(face, t_s)
    assert len(EVENTS) >= max(map(len, (STATUSES, MOVEMENTS, GRADES)))
    steps, turns = [], zip(EVENTS, cycle(STATUSES), cycle(MOVEMENTS), cycle(GRADES))
    for seq, (event, status, movement, grade) in enumerate(turns):
        sight = ((status,) * len(REGIONS),) * 2
        result = replace(
            rested,
            t_s=event.onset_s,
            measures=rested.measures if status == "ok" else Measures(status, sight),
            movement=movement,
            events=(event,),
            flags=(replace(event, ended=False),) if event.kind == "involuntary" else (),
            grade=grade,
        )
        frame = Frame(numbered(seq, PICTURE_PX), seq, result.t_s, time.time())
        steps.append((frame, None if status == "no_face" else face, result))
    return steps


@pytest.fixture(scope="module")
def session(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("every") / "s"
    with SessionWriter(folder, describe("monitor", "", "made", Settings(), video=True)) as writer:
        for frame, face, result in run:
            writer.add(frame, face, result)
            writer.add_event(*result.events)
    return folder


def assert_tables_are_whole(folder):
    frames, events = (read_table(folder / name) for name in ("frames.csv", "events.csv"))
    assert {row["status"] for row in frames} == set(STATUSES)
    assert {row["movement"] for row in frames} == set(MOVEMENTS)
    assert {(row["label"], row["region"]) for row in events} >= EVENT_LABELS


def test_every_warning_is_among_them():
    assert WARNINGS.codes == get_args(Danger)


def test_the_tables_and_the_plot_of_analyze(run, tmp_path):
    series = IndexSeries()
    with Tables(tmp_path) as tables:
        for frame, face, result in run:
            tables.add_frame("made", frame.seq, face, result)
            series.add(result.t_s, result.measures)
        tables.add_events("made", EVENTS)
    assert_tables_are_whole(tmp_path)
    plot_indices(tmp_path / "plot.png", "made", series.array(), EVENTS)
    assert (tmp_path / "plot.png").stat().st_size


def test_the_exports(session, tmp_path):
    done = hemiface("export", session, "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    assert_tables_are_whole(tmp_path)
    (bids,) = tmp_path.glob("*.tsv")
    assert all(label in bids.read_text() for label, _ in EVENT_LABELS)
    assert list(tmp_path.glob("*.eaf")) and (tmp_path / "teaching.mp4").stat().st_size


@pytest.fixture
def raised(monkeypatch):
    """Qt prints an error in painting, and goes on."""
    errors = []
    monkeypatch.setattr("sys.excepthook", lambda _, error, __: errors.append(error))
    return errors


def test_the_review(qt, session, raised):
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest

    window = ReviewPage(Review(Session(session), "AB"))
    window.show()
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)
    shots = set()
    for _ in EVENTS:
        shots.add(hash(bytes(window.grab().toImage().constBits())))
        QTest.keyClick(window, Qt.Key.Key_Right)
    window.close()
    assert not raised and len(shots) == len(EVENTS)


def test_the_stream_lsl_and_the_monitor(qt, run, run_dir, raised, monkeypatch):
    outlets = []
    monkeypatch.setattr(pylsl, "StreamOutlet", lambda _: outlets.append(Mock()) or outlets[-1])
    monkeypatch.setattr(pylsl, "ContinuousResolver", lambda *_: Mock(results=list))
    endpoint, console = f"ipc://{run_dir}/feed", Console(quiet=True)
    with (
        closing(Server("bed")) as server,
        closing(Client(server.address, True)) as client,
        closing(Feed(endpoint)) as feed,
        closing(LslBridge(Plan("made"))) as lab,
        zmq.Context() as context,
        context.socket(zmq.SUB) as listener,
    ):
        listener.connect(endpoint)
        listener.subscribe(b"")
        until(lambda: feed.send("hello", {}) or listener.poll(10))
        publisher, window = Publisher(server, feed, "made", "cpu", lab), MonitorWindow(client)
        window.show()
        for frame, face, result in run:

            def shown(frame=frame, face=face, result=result):
                publisher.frame(frame, result)
                publisher.picture(frame, face)
                publisher.beat()
                server.serve(print)
                qt.processEvents()
                return client.result and client.result.t_s == result.t_s

            publisher.event(*result.events)
            until(shown)
            window.refresh([client.sample])
            window.grab()
            console.print(terminal.panel(client))
        window.close()
        heard = ""
        while listener.poll(200):
            heard += json.dumps(json.loads(listener.recv_multipart()[1]))
    assert not raised
    labels = [label for label, _ in EVENT_LABELS]
    assert [w for w in (*STATUSES, *labels, *WARNINGS.codes, *REASONS) if w not in heard] == []
    marks = str([outlet.push_sample.call_args_list for outlet in outlets])
    assert [label for label in labels if label not in marks] == []


def test_the_reports_and_the_study(tmp_path):
    synkinetic, day = poses(0.4, synkinesis_mm=3), datetime(2025, 3, 1, 9, tzinfo=UTC)
    weak = examination(synkinetic)
    visits = [replace(weak, grade=grade) for grade in GRADES]
    visits += [examination(shapes) for shapes in (poses(mouth=0.1), poses(0.1, 0.1))]
    for status in STATUSES:
        sight = ((status,) * len(REGIONS),) * 2
        visits.append(examination(synkinetic, covered=["smile_open", "brow_raise"], sight=sight))
    for number, visit in enumerate(visits):
        about = describe("examination", "P1", "made", Settings(), video=False)
        with SessionWriter(patient_folder("P1") / f"{number:02}", about) as writer:
            writer.put(EXAMINATION, replace(visit, patient="P1", taken_at=day + timedelta(number)))
    for command in ("report", "--patient", "P1", "--identifier-system", "urn:x"), ("study",):
        done = hemiface(*command, "--out", tmp_path / command[0])
        assert done.returncode == 0, done.stderr
    assert len(read_table(tmp_path / "report" / "examinations.csv")) == len(visits)
    assert len(read_table(tmp_path / "study" / "visits.csv")) == len(visits)
    missing = read_table(tmp_path / "study" / "missing.csv")
    assert {row["reason"] for row in missing} >= set(REASONS)
    assert json.loads((tmp_path / "report" / "fhir.json").read_text())["entry"]
    assert "P1" in text_of(tmp_path / "report" / "report.pdf")


@pytest.mark.parametrize("grade", GRADES, ids=lambda grade: grade.withheld or grade.house_brackmann)
def test_the_pages_of_a_visit_and_of_a_comparison(qt, grade):
    from hemiface.clinic.results.assessment import assessment
    from tests.clinic.printing import comparison_pdf, examination_pdf

    before = examination(poses(0.4, synkinesis_mm=3))
    visit = replace(before, grade=grade)
    assert assessment(visit).house_brackmann or assessment(visit).reason
    for pdf in examination_pdf(visit), comparison_pdf(before, visit):
        assert pdf.startswith(b"%PDF")
