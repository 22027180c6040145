"""The one analysis that live use, files and examinations share."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import starmap
from math import isnan, nan

from hemiface.face.analysis.analyzer import Analyzer
from hemiface.face.analysis.mirroring import MirrorFlipDetector
from hemiface.face.analysis.result import Result, Scene, Settings
from hemiface.face.analysis.stalls import StallDetector
from hemiface.face.event import Event
from hemiface.face.grading.classifier import MeasuresModel
from hemiface.face.measures.measurer import FaceMeasurer
from hemiface.face.measures.values import Measures
from hemiface.tracking.face import Face
from hemiface.tracking.flicker import FlickerFilter
from hemiface.tracking.hands import HandWatch
from hemiface.tracking.planes import View
from hemiface.tracking.runtime import ComputeDevice
from hemiface.tracking.skin import SkinFollower, SkinReader, halves
from hemiface.tracking.tracker import Tracker


class Core:
    """The analysis of one source: a picture and its time go in, and a face and a result come out.

    Pictures must be upright and unmirrored. `mirrored` says that they had to be flipped for that;
    faces are still numbered as in the original. It is warmed up once constructed.
    """

    def __init__(
        self,
        settings: Settings = Settings(),
        device: ComputeDevice = "auto",
        mirrored: bool = False,
        scene: Scene = "video",
    ) -> None:
        self.settings, self.scene = settings, scene
        self.tracker = Tracker(device)
        self.tracker.mirrored = mirrored
        self._stalls, self._mirror = StallDetector(), MirrorFlipDetector()
        self.skin, self.hands = SkinFollower(SkinReader()), HandWatch()
        self._flicker, self._person = FlickerFilter(), 0
        self.lens = nan  # the camera's focal length over the picture's longer side, if it is known
        self._model = MeasuresModel(device=device)
        self.analyzer = Analyzer(settings, self._model)

    @property
    def device(self) -> str:
        return self.tracker.device

    def process(self, picture: View, t_s: float) -> tuple[Face | None, Result]:
        return self._account_for(*self._find(picture, t_s), t_s)

    def process_all(
        self, frames: Sequence[tuple[View, float]]
    ) -> Iterator[tuple[Face | None, Result]]:
        """As `process` on each. They are all tracked at once, which keeps each stage in the
        processor's cache and saves about a sixth. The rest is done as they are taken."""
        found = [(*self._find(picture, t_s), t_s) for picture, t_s in frames]
        return starmap(self._account_for, found)

    def _find(self, picture: View, t_s: float) -> tuple[View, Face | None, bool]:
        """The picture without its flicker, its face, and whether it has just been mirrored."""
        tracker, raw, picture = self.tracker, picture, self._flicker.remove(picture, t_s)
        tracker.choice, tracker.counts_faces = self.settings.face, self.scene == "video"
        face, flipped = tracker.track(picture, t_s), False
        if self.scene != "bed":
            frozen = self._stalls.frozen(raw, face, t_s)
            flipped = self._mirror.step(picture, face, self._stalls.jumped, t_s)
            if face and (frozen or self._mirror.changes):
                face = replace(face, frozen=frozen, mirror_changes=self._mirror.changes)
        if face and not isnan(self.lens):
            face = replace(face, focal_px=self.lens * max(face.picture_px))
        return picture, face, flipped

    def _account_for(
        self, picture: View, face: Face | None, flipped: bool, t_s: float
    ) -> tuple[Face | None, Result]:
        if flipped:
            self.skin.reset()
        if face and face.person != self._person:
            self._person = face.person
            self.skin.reset()
        before, at_bed = self.analyzer.account, self.scene == "bed"
        # A bed judges no skin in a face at rest, which is most of a night. Nor does it excuse a
        # weak smile for a hand nearby, since someone who has a stroke may well feel their face.
        face = self.skin.follow(picture, face, t_s, idle=at_bed and before.at_rest)
        look = not at_bed and before.lopsided
        face = face and self.hands.follow(picture, face, look, before.flag_pending, t_s)
        result = self.analyzer.step(face, t_s)
        account = self.analyzer.account
        if account is not before or account.rest_retaken or account.rest_revised:
            self.skin.reset()
        self.skin.learn(account.at_rest, t_s)
        return face, result

    def photo(self, picture: View) -> tuple[Face | None, Measures]:
        """Measure a picture's largest face on its own."""
        return self.still(picture, self.tracker.photo(picture))

    def still(
        self, picture: View, face: Face | None, focal_px: float = nan
    ) -> tuple[Face | None, Measures]:
        """Measure a face that was found in a picture, on its own."""
        if face:
            face = self.skin.reader.folds(halves(picture, face), replace(face, focal_px=focal_px))
        return face, FaceMeasurer(self.settings.eye_distance_mm).measure(face)

    def retake_rest(self) -> None:
        self.analyzer.retake_rest()

    def finish(self) -> tuple[Event, ...]:
        return self.analyzer.finish()

    def restart(self, rest: Measures | None = None) -> int:
        """Forget all but `rest`, and keep tracking. Returns the id from which events now go on."""
        first_id = self.analyzer.take_id()
        self.analyzer = Analyzer(self.settings, self._model, first_id, rest, self.analyzer.conclude)
        if rest is None:
            self.skin.reset()
        return first_id

    def reset(self) -> None:
        """Get ready for another video."""
        self._flicker, self._stalls, self._mirror = (
            FlickerFilter(),
            StallDetector(),
            MirrorFlipDetector(),
        )
        self.tracker.reset()
        self.skin.reset()
        self.hands.reset()
        self.analyzer = Analyzer(self.settings, self._model)
