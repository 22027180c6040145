"""Whether a hand is at the face, where its fingers may be what moves it."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from hemiface.tracking import networks
from hemiface.tracking.crop import Pyramid
from hemiface.tracking.face import Face
from hemiface.tracking.finder import anchors
from hemiface.tracking.mesh import crop_around
from hemiface.tracking.planes import View
from hemiface.tracking.runtime import OnnxModel, open_model

_SIDE_PX = 192
_ANCHORS = np.vstack([anchors(_SIDE_PX, 24, 2), anchors(_SIDE_PX, 12, 6)])
_VIEW_SHARE = 1.9  # of the mesh's crop, which takes in the wrist of a hand on the cheek
_LEAST_SCORE = 0.8  # Footage: hands score over 0.85, and a face alone up to 0.7.
_REACH = 2.2  # of the fingers from the middle of the palm, in palms' sizes
_FACE_SHARE = 0.3  # the face's radius, as a share of the mesh's crop
_URGENT_EVERY_S, _LOOK_EVERY_S, _LINGER_S = 0.12, 1.0, 1.5


class HandWatch:
    """MediaPipe's palm detector costs several frames' time, so it looks only when it is asked."""

    def __init__(self) -> None:
        self._batch = np.zeros((1, _SIDE_PX, _SIDE_PX, 3), np.uint8)
        self.reset()

    def reset(self) -> None:
        self._looked_s = self._seen_s = -math.inf

    @cached_property
    def _model(self) -> OnnxModel:
        return open_model(networks.network(networks.PALM_DETECTOR), self._batch, "cpu")

    def warm_up(self) -> None:
        """Loading takes many frames' time, which a live run could not spare just before a flag."""
        self._model(self._batch)

    def follow(self, picture: View, face: Face, look: bool, urgent: bool, t_s: float) -> Face:
        every_s = _URGENT_EVERY_S if urgent else _LOOK_EVERY_S
        if (look or urgent) and not 0 <= t_s - self._looked_s < every_s:
            self._looked_s = t_s
            if self.score(picture, face) > _LEAST_SCORE:
                self._seen_s = t_s
        return replace(face, touched=True) if 0 <= t_s - self._seen_s < _LINGER_S else face

    def score(self, picture: View, face: Face) -> float:
        """Of the surest hand that can reach the face."""
        crop = crop_around(face.points)
        view = replace(crop, size_px=_VIEW_SHARE * crop.size_px)
        Pyramid(picture, view).cut(view.matrix(_SIDE_PX), self._batch[0], black=True)
        boxes, logits = self._model(self._batch)
        boxes = boxes.reshape(len(_ANCHORS), -1)
        away_px = np.hypot(*(boxes[:, :2] + _ANCHORS - _SIDE_PX / 2).T)
        radius_px = _FACE_SHARE * _SIDE_PX / _VIEW_SHARE
        near = away_px < radius_px + _REACH * boxes[:, 2]
        return 0.5 + 0.5 * math.tanh(logits.ravel()[near].max(initial=-9.0) / 2)
