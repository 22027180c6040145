"""From a stream of faces to results. The same faces and times always give the same results."""

from dataclasses import replace
from itertools import count

from hemiface.face.account.account import Account
from hemiface.face.account.attempts import UnpromptedTakes
from hemiface.face.account.doubts import IN_TURN, PictureDoubts
from hemiface.face.account.onsets import OnsetDetector
from hemiface.face.analysis.result import Result, Settings
from hemiface.face.analysis.stalls import NOTICED_S
from hemiface.face.event import Event
from hemiface.face.grading.classifier import default_model
from hemiface.face.grading.conclusion import Conclude, GradeModel, conclude, with_doubts
from hemiface.face.grading.estimate import Grade
from hemiface.face.measures.error import NoiseMeter
from hemiface.face.measures.measurer import FaceMeasurer
from hemiface.face.measures.skin import moved_map
from hemiface.face.measures.values import Measures
from hemiface.face.tables import limits
from hemiface.tracking.face import Face


class Analyzer:
    """`rest` is a resting face that is already known, as when a recording starts within a run."""

    account: Account
    _measurer: FaceMeasurer
    _noise: NoiseMeter
    _onsets: OnsetDetector
    _was_frozen: bool

    def __init__(
        self,
        settings: Settings = Settings(),
        model: GradeModel | None = None,
        first_id: int = 1,
        rest: Measures | None = None,
        conclude: Conclude = conclude,
    ) -> None:
        self.settings, self.conclude = settings, conclude
        self._model = model or default_model()
        self._ids = count(first_id)
        self._face_s: float | None = None
        self._person: int | None = None
        self._graded: tuple[UnpromptedTakes | None, Conclude, Grade] = None, conclude, Grade()
        self._first_way: int | None = None  # the first face's `mirror_changes`
        self._mirror_changed = False
        self._examined_another = False  # before a cut to the present person
        self._earlier = UnpromptedTakes()
        self._begin(rest)

    @property
    def grade(self) -> Grade:
        """The grade of all that has been seen. It changes only when a movement has ended."""
        unprompted = self.account.unprompted
        if unprompted is not self._graded[0] or self.conclude is not self._graded[1]:
            self._graded = unprompted, self.conclude, self._grade(unprompted)
        return with_doubts(self._graded[2], self.doubts, self.settings.affected)

    @property
    def doubts(self) -> PictureDoubts:
        """What is wrong with the pictures of the present person."""
        return PictureDoubts(*self._among, self._mirror_changed, self._frozen_s)

    @property
    def last_unprompted(self) -> UnpromptedTakes:
        """The takes of the last person whose face moved. A video may go on after its patient has
        left."""
        unprompted = replace(self.account.unprompted, doubts=self.doubts)
        if unprompted.moved and self._examined_another:
            return replace(unprompted, doubts=PictureDoubts(faces=2, number=IN_TURN))
        return unprompted if unprompted.moved or not self._earlier.moved else self._earlier

    @property
    def last_grade(self) -> Grade:
        unprompted = self.last_unprompted
        return with_doubts(self._grade(unprompted), unprompted.doubts, self.settings.affected)

    @property
    def learnt_scale_mm(self) -> float | None:
        """The distance between this patient's eyes, if enough of their irises was seen."""
        return self._measurer.learnt_scale_mm

    @property
    def learnt_lens(self) -> float:
        """As `Core.lens`, or NaN if the head has not turned enough to tell."""
        return self._measurer.parallax.lens

    def step(self, face: Face | None, t_s: float) -> Result:
        events = []
        gone = self._face_s is not None and t_s - self._face_s > limits.FORGET_AFTER_S
        if gone or (face and self._person not in (None, face.person)):
            events, self._face_s = self.account.finish(), None
            left = self.account.unprompted.performance
            self._examined_another = not gone and (
                self._examined_another or left.whole or left.weak_side() is not None
            )
            self._earlier = self.last_unprompted
            self._begin()
        if face is not None:
            face = self._noted(face, t_s)
        frozen, account = bool(face and face.frozen), self.account
        measures = self._measurer.measure(face, not frozen, t_s)
        # A frozen picture says nothing of what the face is doing now.
        seen = self._noise.step(Measures() if frozen else measures, t_s)
        measures = measures if frozen else seen
        if frozen:
            account.forget_fresh_hold()
        events += account.step(seen, t_s, bool(face and face.touched))
        if account.rest_retaken:
            self._first_way, self._mirror_changed, self._frozen_s = None, False, 0.0
        grade = self.grade
        return Result(
            t_s=t_s,
            measures=measures,
            rest_known=account.rest is not None,
            rest_retaken=account.rest_retaken,
            left=account.motion.left,
            right=account.motion.right,
            movement=account.movement,
            affected=self.settings.affected or grade.affected,
            affected_inferred=self.settings.affected is None and grade.affected is not None,
            events=tuple(events),
            flags=account.flags,
            blinks=account.blinks,
            closure_gap_mm=account.closure_gap_mm,
            grade=grade,
            moved=moved_map(face.skin if face else None, measures),
            onsets=self._onsets.step(seen, account.motion, t_s),
            frozen=frozen,
            observed=tuple(account.observed),
        )

    def retake_rest(self) -> None:
        """Take the next still face as rest, and start the grade again."""
        self.account.retake_rest()

    def take_id(self) -> int:
        """An event id that this analyzer has not used and will not."""
        return next(self._ids)

    def finish(self) -> tuple[Event, ...]:
        """End the episodes that are under way. `last_grade` then counts them too."""
        return tuple(self.account.finish())

    def _grade(self, unprompted: UnpromptedTakes) -> Grade:
        return self.conclude(unprompted.performance, self._model, self.settings.affected)

    def _noted(self, face: Face, t_s: float) -> Face:
        """Notes the face's doubts, and unflips it if the video has been mirrored since its first
        face, so that left and right stay the same throughout."""
        if face.frozen and self._face_s is not None:
            self._frozen_s += t_s - self._face_s if self._was_frozen else NOTICED_S
        self._face_s, self._person, self._was_frozen = t_s, face.person, face.frozen
        self._among = face.faces, face.number
        if self._first_way is None:
            self._first_way = face.mirror_changes
        changes = face.mirror_changes - self._first_way
        self._mirror_changed |= changes != 0
        return face.mirror_image() if changes % 2 else face

    def _begin(self, rest: Measures | None = None) -> None:
        self._among, self._frozen_s, self._was_frozen = (1, 1), 0.0, False
        self._measurer, self._noise = FaceMeasurer(self.settings.eye_distance_mm), NoiseMeter()
        self._onsets = OnsetDetector()
        self.account = Account(self.settings.affected, self._ids, rest)
