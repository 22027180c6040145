import numpy as np
import pytest
from msgspec.structs import astuple

from hemiface.errors import HemifaceError
from hemiface.face.measures.measurer import FaceMeasurer
from hemiface.lab.logic.review import Review
from hemiface.lab.storage.reanalysis import reanalyse
from hemiface.store.labels import Label
from hemiface.tracking.landmarks import row

FRAME = 120  # in the first pucker


def state(session, rater="A"):
    """As another window would find it."""
    review = Review(session, rater)
    flags = [event for event in review.events if event.kind == "involuntary"]
    return review.annotations, [review.verdict(flag) for flag in flags], review.moves(FRAME)


def machine_said(session):
    tables = ("frames", "measures_1", "points_1", "events", "grades")
    return [session.database.rows(f"SELECT * FROM {table}") for table in tables]


def raise_lid(review, by_px):
    x_px, y_px = review.frame(FRAME)[0].face.points[row("lid_upper", "left"), :2]
    review.correct(review.correction(FRAME, "lid_upper_left", x_px, y_px - by_px))


def test_every_change_is_stored_at_once_and_undone_and_redone(session):
    said, review = machine_said(session), Review(session, "A")
    flag = review.following("involuntary", 0, None, 1)
    changes = (
        lambda: review.mark(Label("Spasm", span=True), 2.0),
        lambda: review.mark(Label("Spasm", span=True), 1.0),
        lambda: review.move(review.annotations[0], 99),
        lambda: review.relabel(review.annotations[0], "Tic", "why"),
        lambda: review.judge(flag, True),
        lambda: review.judge(flag, False),
        lambda: raise_lid(review, 3),
        lambda: raise_lid(review, 5),
        lambda: review.uncorrect(review.moves(FRAME)[0]),
        lambda: review.judge(flag, False),
        lambda: review.delete(review.annotations[0]),
    )
    states = [state(session)]
    for change in changes:
        change()
        states.append(state(session))
        assert states[-1] != states[-2]
    (moved,) = states[4][0]
    assert (moved.onset_s + 1, moved.duration_s, moved.label) == (review.end_s, 1, "Tic")
    for expected in states[-2::-1]:
        assert review.undo() and state(session) == expected
    assert review.undo() is None
    for expected in states[1:]:
        assert review.redo() and state(session) == expected
    assert machine_said(session) == said


def test_measures_follow_a_dragged_point_for_its_rater_alone(session):
    review = Review(session, "A")
    before = review.traces.copy()
    raise_lid(review, 5)
    machine, shown = review.frame(FRAME)
    measurer = FaceMeasurer()  # the long way round: with all that it had learnt by then
    for stored in session.frames(0, FRAME + 1):
        measurer.measure(stored.face)
    expected = measurer.measure(shown.face, learn=False)
    opened_mm = shown.measures.left.fissure_mm - machine.measures.left.fissure_mm
    assert opened_mm > 2
    assert shown.measures.left.fissure_mm == pytest.approx(expected.left.fissure_mm, abs=0.02)
    assert shown.measures.index.eye == pytest.approx(expected.index.eye)
    assert np.allclose(*(astuple(each.measures.right) for each in (shown, machine)), 0, 0.01, True)
    assert review.traces[FRAME, 2] == pytest.approx(before[FRAME, 2] - opened_mm)
    np.testing.assert_array_equal(Review(session, "A").traces, review.traces)
    np.testing.assert_array_equal(Review(session, "B").traces, before)
    assert Review(reanalyse(session, from_points=True), "A").moves(FRAME) == []
    review.undo()
    np.testing.assert_array_equal(review.traces, before)


def test_raters_keep_to_their_own_tier_and_a_blind_one_sees_only_that(session):
    theirs = Review(session, "A").add("Spasm", 1, 1)
    review = Review(session, "B", blind=True)
    mine = review.add("Spasm", 1, 2)
    assert (review.annotations, review.events, review.flags_at(4)) == ([mine], [], [])
    assert mine.blind and not theirs.blind
    review.hide_machine(False)
    assert len(review.annotations) == 2 and review.flags_at(4)
    assert not review.move(mine, 2).blind
    with pytest.raises(HemifaceError, match="own tier"):
        review.delete(theirs)


def test_jumping_visits_each_item_once_either_way(session):
    review = Review(session, "A")
    notes = [review.add(label, t_s, 0) for label, t_s in (("a", 0), ("b", 2), ("c", 2), ("d", 5))]
    for step, frame in ((1, 0), (-1, len(session) - 1)):
        item, seen = None, []
        while item := review.following("annotation", frame, item, step):
            seen.append(item)
            frame = review.frame_at(item.onset_s)
        assert seen == notes[::step]
    peak = review.following("movement", 0, None, 1)
    assert peak.label == "pucker" and peak.onset_s < review.moment_s(peak) < review.end_of(peak)
