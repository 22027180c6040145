"""An examination as it is stored, and what the clinician adds to it."""

from collections.abc import Mapping
from datetime import date, datetime, time

from msgspec import Struct
from msgspec.structs import replace

from hemiface.clinic.logic.change import Loss
from hemiface.clinic.logic.entries import Entries, Rating
from hemiface.clinic.logic.reference import Treated, restored
from hemiface.clinic.logic.treatment import Treatment
from hemiface.face.account.doubts import PictureDoubts
from hemiface.face.account.observations import Observation
from hemiface.face.account.performance import Performance
from hemiface.face.account.takes import Take, TakeOutcome, outcome
from hemiface.face.grading import conclusion, danger
from hemiface.face.grading.classifier import Classifier, MeasuresModel
from hemiface.face.grading.estimate import Grade, Warnings
from hemiface.face.grading.mosaic import POSES, MosaicTile
from hemiface.face.measures.values import Measures
from hemiface.vocabulary import Movement, Side

VERSION = 1
# A visit of which only the day is known is stored at exactly this time, which is never shown.
NO_TIME = time(12)
UNDATED = "The visit's date is not known."  # among its notes

POSE_NAMES: dict[Movement, str] = {
    "rest": "rest",
    "brow_raise": "brow raise",
    "smile_closed": "closed smile",
    "smile_open": "open smile",
    "pucker": "pucker",
    "eyes_gentle": "gentle closure",
    "eyes_tight": "tight closure",
    "snarl": "snarl",
    "lower_lip": "lower lip",
    "upper_teeth": "upper teeth",
    "sentence": "sentence",
}


class Examination(Struct, frozen=True, kw_only=True):
    taken_at: datetime  # for putting visits in order; show `when`
    asked: tuple[Movement, ...]
    takes: tuple[Take, ...]
    patient: str = ""
    source: str = ""
    protocol: str = ""
    given_side: Side | None = None  # the side that the clinician named
    grade: Grade = Grade()
    model: str = ""  # the file that gave the grade, and the warning that goes with it
    caveat: str = ""
    notes: tuple[str, ...] = ()  # what a reader should know of how it was put together
    entries: Entries = Entries()  # the leading rater's
    prompted: bool = True  # each pose was asked for; otherwise they were recognised in a video
    observed: tuple[Observation, ...] = ()  # as in `Performance`
    mixed: bool = False  # its photos are not of one sitting, or not all the same way round
    undated: bool = False  # `taken_at` is then only when its files were copied
    manual: tuple[Movement, ...] = ()  # the poses in which someone has moved a point
    doubts: PictureDoubts = PictureDoubts()

    # The rest is filled in from the patient's record whenever it is read.
    key: str = ""  # the same in every export
    ratings: tuple[Rating, ...] = ()
    tracker: str = ""  # which one measured it, unless that is this version's
    hidden: bool = False  # nobody has seen our estimate yet
    both_sides: bool = False  # are affected, so neither is a reference
    treatments: tuple[Treatment, ...] = ()  # up to its day
    treated: tuple[Treated, ...] = ()  # the regions on which a toxin may be acting
    # Losses since the last visit that the toxin does not account for.
    unexplained: tuple[Loss, ...] = ()

    @property
    def when(self) -> datetime | date | None:
        """The date, with the time only if that is known."""
        return None if self.undated else as_known(self.taken_at)

    @property
    def day(self) -> date:
        return self.taken_at.date()

    @property
    def in_doubt(self) -> bool:
        """Whether it may not be one patient at one sitting, the right way round."""
        return self.mixed or self.grade.withheld in ("several_faces", "mirror_changed")

    @property
    def lone(self) -> bool:
        """Whether it is one pose alone, such as a selfie."""
        return len(self.takes) == 1

    @property
    def all_ratings(self) -> tuple[Rating, ...]:
        """Also what was entered for files that belong to no record."""
        unnamed = (Rating("", self.entries),) * (self.entries != Entries())
        return self.ratings or unnamed

    @property
    def seen(self) -> dict[Movement, Measures]:
        """The poses in which a face was measured, with or without a resting one."""
        return {take.movement: take.peak for take in self.takes if take.peak.status == "ok"}

    def take(self, movement: Movement) -> Take | None:
        return next((take for take in self.takes if take.movement == movement), None)

    @property
    def rest(self) -> Measures:
        take = self.take("rest")
        return take.peak if take else Measures()

    def outcome(self, movement: Movement) -> TakeOutcome:
        return outcome(self.take(movement), self.rest)

    @property
    def done(self) -> dict[Movement, Take]:
        """The takes that were performed. There are none without a resting face to measure them
        from."""
        rested = self.outcome("rest") == "done"
        return {t.movement: t for t in self.takes if rested and outcome(t, self.rest) == "done"}

    @property
    def performance(self) -> Performance:
        return Performance.of(self.takes, self.prompted, self.observed)

    @property
    def untreated_performance(self) -> Performance:
        """The performance with treated regions restored to how they were before, so that the
        healthy side is a reference again."""
        reference = [each for each in self.treated if each.side != self.given_side]
        return restored(self.performance, reference)


def as_known(taken_at: datetime) -> datetime | date:
    return taken_at.date() if taken_at.time() == NO_TIME else taken_at


def on_day(day: date) -> datetime:
    """For `taken_at`."""
    return datetime.combine(day, NO_TIME).astimezone()


def mirror_image(examination: Examination) -> Examination:
    """With its sides swapped. It must be graded again."""

    def swapped(seen: Measures) -> Measures:
        pose = replace(seen.pose, yaw_deg=-seen.pose.yaw_deg, roll_deg=-seen.pose.roll_deg)
        turned = replace(seen, sight=seen.sight[::-1], pose=pose, philtrum_mm=-seen.philtrum_mm)
        return replace(turned, left=seen.right, right=seen.left)

    takes = tuple(
        replace(take, peak=swapped(take.peak), rest=take.rest and swapped(take.rest))
        for take in examination.takes
    )
    observed = tuple(each.mirrored() for each in examination.observed)
    return replace(examination, takes=takes, observed=observed)


def graded(
    examination: Examination, model: Classifier, tiles: Mapping[Movement, MosaicTile] | None = None
) -> Examination:
    """`tiles` are the poses' pictures, which only the mosaic network needs."""
    grade = _grade(examination, model, tiles or {})
    grade = conclusion.with_doubts(grade, examination.doubts, examination.given_side)
    return replace(examination, grade=grade, model=model.name, caveat=model.caveat)


def with_warnings(examination: Examination) -> Examination:
    """For an examination that is read back. Its stored estimate is kept, but its warnings are
    worked out again, and so is the rule that an eye which does not close is never better than grade
    IV."""
    grade, performance = examination.grade, examination.performance
    if grade.probabilities and grade.affected and danger.never_shuts(performance, grade.affected):
        ruled = conclusion.with_eye_rule(grade.probabilities, performance, grade.affected)
        grade = replace(ruled, needs=grade.needs)
    grade = replace(grade, warnings=_warnings(examination))
    grade = conclusion.with_doubts(grade, examination.doubts, examination.given_side)
    return replace(examination, grade=grade)


def _warnings(examination: Examination) -> Warnings:
    """Among mixed photos, a brow that seems weak on the other side is the mirrored one."""
    performance = examination.performance
    found = danger.warnings(performance, examination.given_side)
    mirrored = examination.mixed and performance.evidence().uneven("brow")
    return replace(found, central=None) if mirrored else found


def _grade(
    examination: Examination, model: Classifier, tiles: Mapping[Movement, MosaicTile]
) -> Grade:
    performance, side = examination.performance, examination.given_side
    if examination.outcome("rest") != "done":
        warnings = danger.warnings(performance)
        return Grade(affected=performance.weak_side(), needs=("rest",), warnings=warnings)
    if examination.mixed:
        return Grade(withheld="mixed_photos", warnings=_warnings(examination))
    if isinstance(model, MeasuresModel):
        return conclusion.conclude(performance, model, side)
    if lacking := tuple(pose for pose in POSES if pose not in tiles):
        warnings = danger.warnings(performance)
        return Grade(None, None, performance.weak_side(), lacking, "needs_pictures", warnings)
    return conclusion.conclude(performance, lambda *_: model(tiles), side)
