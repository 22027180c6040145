"""Live warnings go by the patient's treatments, as the report does."""

from datetime import UTC, date, datetime, timedelta

from msgspec.msgpack import encode

from hemiface.clinic.logic.treatment import Treatment, parse_injection
from hemiface.clinic.storage.examination import in_record
from hemiface.clinic.storage.live_grade import conclude_for
from hemiface.clinic.storage.treatments import save_treatment
from hemiface.clinic.storage.visits import keep_visit
from hemiface.face.analysis.analyzer import Analyzer
from hemiface.store.patients import Patient
from hemiface.store.recorder_messages import Start, Stop
from tests.clinic.made import examination, poses
from tests.faces import story
from tests.store.made import Run

WEAK = poses(0.3, eye=1)
EVENED = WEAK | {"brow_raise": {"brow": (5, 5)}}


def treated_patient():
    before = datetime.now(UTC) - timedelta(15)
    keep_visit(Patient("P"), examination(WEAK, taken_at=before, given_side="left"))
    forehead = (parse_injection("right forehead 4"),)
    save_treatment("P", Treatment(date.today() - timedelta(14), "Toxin", "X", forehead))


def test_the_live_grade_is_that_of_the_report():
    treated_patient()
    visit = examination(EVENED, taken_at=datetime.now(UTC), given_side="left")
    assert visit.grade.warnings.central == "left"
    (reported,) = in_record([visit], "P")
    model = Analyzer()._model
    assert conclude_for("P", visit.taken_at)(visit.performance, model, "left") == reported.grade
    assert not reported.grade.warnings.codes


def test_the_run_goes_by_whoever_is_being_recorded():
    treated_patient()
    moves = [EVENED[pose] for pose in ("brow_raise", "smile_open", "eyes_gentle", "smile_open")]
    beats = ((2, {}), *(beat for m in moves for beat in ((1.5, m), (1.5, {}))))
    run = Run(None, patient="P")
    for code, central in (None, None), ("Q", "left"), ("P", None):
        if code:
            run.recorder.command(encode(Start(code, False, "left")))
        for t_s, face in story(*beats):
            run.core.analyzer.step(face, t_s)
        assert run.core.analyzer.grade.warnings.central == central
        assert central or run.core.analyzer.grade.house_brackmann
        run.recorder.command(encode(Stop()))
