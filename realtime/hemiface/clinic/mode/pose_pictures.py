"""Keeps one picture of each pose of a guided examination, for a patient who may have them kept."""

import logging
from collections import deque
from math import inf

from msgspec.structs import replace

from hemiface.clinic.intake.series import cut_out
from hemiface.clinic.logic.photos import Photo
from hemiface.clinic.mode.messages import EXAM, ExamState
from hemiface.clinic.storage.examination import as_recorded
from hemiface.clinic.storage.photos import save_photos
from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Result
from hemiface.live.capture.frame import Frame
from hemiface.live.modes import Context, Mode
from hemiface.store.recorder import recorder_of
from hemiface.store.session import Session
from hemiface.tracking.face import Face
from hemiface.vocabulary import Movement

_log = logging.getLogger(__name__)
_EVERY_S, _RECENT = 0.25, 80  # twenty seconds, which is longer than any pose
_NEAR_S = 0.4


class PosePictures(Mode):
    """Goes between the recording and the examination, so that it closes after the second has
    stored its poses. A peak is known only afterwards, so the candidates wait in memory."""

    name = "pose_pictures"

    def __init__(self, context: Context) -> None:
        self._context = context
        self._recent: deque[tuple[float, Photo]] = deque(maxlen=_RECENT)
        self._prompted: dict[Movement, deque[tuple[float, Photo]]] = {}
        self._peaks: dict[float, Photo] = {}
        self._last_s = -inf

    def step(self, frame: Frame, face: Face | None, result: Result) -> None:
        if face is None or frame.t_s - self._last_s < _EVERY_S:
            return
        self._last_s = frame.t_s
        self._recent.append(seen := (frame.t_s, cut_out(frame.picture, face, "")))
        state = self._context.modes[EXAM].state()
        if isinstance(state, ExamState) and state.prompt.phase in ("ask", "hold"):
            self._prompted.setdefault(state.prompt.movement, deque(maxlen=_RECENT)).append(seen)
        peaks_s = (take.peak_s for take in self._context.core.analyzer.last_unprompted.takes)
        self._peaks = {t_s: photo for t_s in peaks_s if (photo := self._at(t_s))}

    def close(self) -> None:
        folder = recorder_of(self._context).folder
        try:
            if folder and (examination := as_recorded(session := Session(folder))):
                photos = [
                    replace(photo, shot=replace(photo.shot, name=pose, pose=pose))
                    for pose, take in examination.done.items()
                    if (photo := self._at(take.peak_s))
                ]
                save_photos(session, photos)
        except HemifaceError as error:
            _log.warning(f"The pictures were not kept. {error}")

    def _at(self, t_s: float) -> Photo | None:
        prompted = (each for seen in self._prompted.values() for each in seen)
        photos = dict([*self._recent, *prompted]) | self._peaks
        nearest = min(photos, key=lambda then: abs(then - t_s), default=inf)
        return photos[nearest] if abs(nearest - t_s) < _NEAR_S else None
