"""The review's window, driven by keys and the mouse."""

import av
import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtTest import QTest

from hemiface.lab.logic.review import Review
from hemiface.lab.ui.teaching import write_film
from hemiface.lab.ui.window import ReviewPage
from hemiface.screens import jobs
from hemiface.screens.controls import Brush
from hemiface.store.labels import Label, load_labels
from hemiface.store.session import Session
from hemiface.tracking.landmarks import row
from tests.faces import PICTURE_PX, story
from tests.running import until
from tests.store.made import AWKWARD, BEATS, Run, number_of

Key, Mod, LEFT = Qt.Key, Qt.KeyboardModifier, Qt.MouseButton.LeftButton


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    run = Run(tmp_path_factory.mktemp("review") / "s", patient="<b>P</b>")
    for seq, (t_s, face) in enumerate(story(*BEATS, fps=15)):
        run.step(seq, t_s, face, PICTURE_PX)
    return run.end().folder


@pytest.fixture
def window(qt, folder, request):
    window = ReviewPage(Review(Session(folder), request.node.name[-40:]))
    window.resize(1288, 666)
    window.show()
    focus(window)
    yield window
    window.close()
    window.deleteLater()


@pytest.fixture
def written(monkeypatch):
    """Every text that is painted."""
    texts, text = [], Brush.text

    def spy(brush, box, words, *rest, **named):
        texts.append(words)
        text(brush, box, words, *rest, **named)

    monkeypatch.setattr(Brush, "text", spy)
    return texts


def press(window, *key):
    QTest.keyClick(window, *key)
    QTest.qWait(0)  # a menu's keys act in the next turn


def focus(window):
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)


def answer(qt, *fillers):
    """Fill in and accept the dialogs that open next, in turn."""

    def fill():
        dialog = qt.activeModalWidget()
        if dialog is None or isinstance(dialog, jobs._Waiting):
            return QTimer.singleShot(10, fill)
        fillers[0](dialog)
        if fillers[1:]:
            answer(qt, *fillers[1:])
        return dialog.accept()

    QTimer.singleShot(0, fill)


def drag(widget, start, end):
    start, end = (QPointF(*point).toPoint() for point in (start, end))
    QTest.mousePress(widget, LEFT, pos=start)
    QTest.mouseMove(widget, (start + end) / 2)
    QTest.mouseMove(widget, end)
    QTest.mouseRelease(widget, LEFT, pos=end)


def own(window):
    review = window.player.review
    return [each for each in Review(review.session).annotations if each.rater == review.rater]


def frame_on_screen(window):
    """Read from the stripes of the picture as drawn."""
    image, width = window.view.grab().toImage(), window.view.width()
    y = int(window.view.stage.center().y() + width * PICTURE_PX[1] / PICTURE_PX[0] * 0.45)
    line = [[image.pixelColor(x, y).red()] for x in range(width)]
    return number_of(np.array([line]))


def test_picture_and_traces_scrub_together(window):
    player, chart = window.player, window.timeline.chart
    assert window.minimumSizeHint().width() <= 1320 and window.minimumSizeHint().height() <= 690
    press(window, Key.Key_V)
    drag(window.timeline, (chart.x(1), 40), (chart.x(4), 40))
    assert player.t_s == pytest.approx(4) and frame_on_screen(window) == 60
    assert player.readings[2] == pytest.approx(3.5, abs=0.4)
    press(window, Key.Key_Left)
    assert frame_on_screen(window) == 59
    press(window, Key.Key_P)
    assert player.selected.label == "pucker" and player.t_s == pytest.approx(player.selected.peak_s)
    press(window, Key.Key_End)
    press(window, Key.Key_F)
    assert window.caption.value[0] == "There is no later flag."
    press(window, Key.Key_Left, Mod.ShiftModifier)
    press(window, Key.Key_Space)
    assert player.playing
    until(lambda: QTest.qWait(20) or not player.playing)
    assert frame_on_screen(window) == player.frame == len(player.review.times_s) - 1


def test_a_gap_is_drawn_played_through_and_filmed(qt, tmp_path, written):
    for start_s in (0, 15):
        run = Run(tmp_path / "s", zero_at=1e9 + start_s, resume=True)
        run.play((0.2, {})).end()
    window = ReviewPage(Review(session := Session(tmp_path / "s")))
    window.timeline.grab()
    assert "Not recording for 14.8 s" in written
    window.player.toggle()
    until(lambda: QTest.qWait(20) or not window.player.playing)
    assert window.player.frame == 11 and number_of(window.player.picture) == 5
    write_film(session, tmp_path / "a.mp4", *session.span_s, lambda _: None)
    with av.open(str(tmp_path / "a.mp4")) as film:
        assert len(list(film.decode(video=0))) == 13
    window.deleteLater()


def test_flags_are_judged_by_key_and_undo_goes_back_to_them(window):
    for key in (Key.Key_F, Key.Key_C, Key.Key_F, Key.Key_X, Key.Key_Home):
        QTest.keyClick(window, key)
    review = window.player.review
    flags = [event for event in review.events if event.kind == "involuntary"]
    assert [review.verdict(flag).confirmed for flag in flags] == [True, False]
    press(window, Key.Key_Z, Mod.ControlModifier)
    assert review.verdict(flags[1]) is None and window.player.flags == flags[1:]


def test_annotations_are_made_moved_relabelled_and_deleted(qt, window):
    chart = window.timeline.chart
    y = chart.own_tier.center().y()
    answer(qt, lambda form: form.field.setText("Tic"))
    drag(window.timeline, (chart.x(3), y), (chart.x(1), y))
    drag(window.timeline, (chart.x(2), y), (chart.x(4), y))
    drag(window.timeline, (chart.x(5) - 2, y), (chart.x(6), y))
    (span,) = own(window)
    assert (span.label, span.onset_s, span.duration_s) == (
        "Tic",
        pytest.approx(3),
        pytest.approx(3),
    )
    focus(window)
    answer(qt, lambda form: form.notes.insertPlainText("why"))
    press(window, Key.Key_Return)
    assert [each.text for each in own(window)] == ["why"]
    focus(window)
    press(window, Key.Key_Delete)
    for key in (Key.Key_Home, Key.Key_2, Key.Key_Right, Key.Key_2, Key.Key_3, Key.Key_9):
        QTest.keyClick(window, key)
    found = [(each.label, round(each.duration_s * 15)) for each in own(window)]
    assert found == [("Spasm", 1), ("Best effort", 0)]


def test_edited_labels_go_on_their_keys(qt, window):
    answer(qt, lambda form: form.rows[8][0].setText("R&D <b>"))
    press(window, Key.Key_L)
    assert load_labels()[-1] == Label("R&D <b>")
    focus(window)
    press(window, Key.Key_6)
    assert [each.label for each in own(window)] == ["R&D <b>"]


def test_a_dragged_point_moves_its_measure(window):
    player = window.player
    player.seek(30)
    before_mm, lid = player.shown.measures.left.fissure_mm, row("lid_upper", "left")
    at = window.view.handles()[lid]
    drag(window.view, at, at + np.array([0, -10]))
    assert window.view.handles()[lid] == pytest.approx(at + np.array([0, -10]), abs=1)
    assert player.shown.measures.left.fissure_mm > before_mm + 2
    assert player.machine.measures.left.fissure_mm == before_mm
    press(window, Key.Key_Backspace)
    assert player.shown.measures.left.fissure_mm == before_mm


def test_hiding_the_machine_hides_all_that_it_said(window, written):
    Review(window.player.review.session, "Other").add("Theirs", 1, 1)
    window.player.open(Review(window.player.review.session, "Blind"))
    press(window, Key.Key_F)
    window.grab()
    told = ("narrowed", "Pucker", "L eye", "Eye opening", "Theirs", "Flags")
    assert not [word for word in told if word not in " ".join(written)]
    press(window, Key.Key_H)
    press(window, Key.Key_F)
    written.clear()
    window.grab()
    assert not any(word in text for text in written for word in told)
    assert window.view.handles() == {} and window.player.selected is None


def test_awkward_text_is_painted_as_typed_on_screen_and_in_the_video(window, written, tmp_path):
    review = window.player.review
    for text in AWKWARD:
        window.player.select(review.add("Note", 9, 0, text))
        window.grab()
        assert f"Note: {' '.join(text.split())}" in written
    assert "<b>P</b>" in written
    written.clear()
    write_film(review.session, tmp_path / "a.mp4", 9, 9.1, lambda _: None)
    assert all(any(" ".join(text.split()) in each for each in written) for text in AWKWARD)
    assert not any("<b>P</b>" in each for each in written)
    with av.open(str(tmp_path / "a.mp4")) as film:
        assert next(film.decode()).to_ndarray(format="gray").std() > 20


def test_exporting_and_analysing_again_from_the_window(qt, window, tmp_path, monkeypatch):
    monkeypatch.setattr("hemiface.lab.ui.exporting.choose_folder", lambda *_: tmp_path)
    answer(qt, lambda form: form.deidentify.setChecked(True), lambda notice: None)
    window.buttons["Export"].click()
    names = {path.name for path in (tmp_path / "hemiface-export").iterdir()}
    assert "frames.csv" in names and not names & {"points.csv", "teaching.mp4"}

    short = ReviewPage(Review(Run(tmp_path / "s", video=False).play((1, {})).end()))
    answer(qt, lambda form: None)
    short.more.choose("Analyses")
    qt.processEvents()
    assert short.player.review.session.analysis.number == 2
    assert not short.grab().isNull()


def test_a_session_that_goes_away_is_said_to_have(qt, tmp_path):
    window = ReviewPage(Review(Run(tmp_path / "s").play((0.5, {})).end()))
    (tmp_path / "s").rename(tmp_path / "unplugged")
    window.buttons["▸"].click()
    assert "is missing" in window.caption.value[0] and window.player.frame == 0
    window.acts.keys.buttons[0].click()
    assert window.player.review.annotations == [] and not window.grab().isNull()


def test_a_job_can_be_cancelled_and_a_failure_is_told(qt, tmp_path):
    def endless(progress):
        until(lambda: progress(0.5))

    timer = QTimer(interval=20)
    timer.timeout.connect(lambda: qt.activeModalWidget() and qt.activeModalWidget().no.click())
    timer.start()
    assert jobs.run_job(None, "Working", endless) is None
    assert jobs.run_job(None, "Opening", lambda _: Session(tmp_path)) is None
    timer.stop()
