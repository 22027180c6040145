"""The picture for viewers: the face's surroundings, steady and small."""

from math import exp, inf

import cv2
import numpy as np

from hemiface.bus.messages import Preview
from hemiface.live.capture.frame import Frame
from hemiface.tracking.face import Face, Picture

LONG_SIDE_PX = 640
MIN_PERIOD_S = 0.024  # every frame at 30 a second, every other one at 60
ASPECT = 5 / 4
MARGIN = 1.55  # the view's height over the face's size
SLACK = 0.12  # of the face's size: the head moves this far before the view follows
EASE_S = 0.25
HOLD_S = 1.0  # a face lost for less than this does not make the view jump


class Steady:
    """A view of a face that stays still until the head has moved some way, and then glides."""

    def __init__(self) -> None:
        self._view: np.ndarray | None = None
        self._goal = np.zeros(3)
        self._moved_s = self._seen_s = -inf

    def follow(self, t_s: float, points: np.ndarray | None) -> np.ndarray | None:
        """The middle's x and y, and the face's size. None while there is no face."""
        since_s, self._moved_s = t_s - self._moved_s, t_s
        if points is None:
            if t_s - self._seen_s > HOLD_S:
                self._view = None
            return self._view
        self._seen_s = t_s
        low, high = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
        wanted = np.array([*(low + high) / 2, (high - low).max()])
        if self._view is None:
            self._view = self._goal = wanted
        if np.abs(wanted - self._goal).max() > SLACK * self._goal[2]:
            self._goal = wanted
        self._view = self._goal + (self._view - self._goal) * exp(-since_s / EASE_S)
        return self._view


class Previewer:
    """The maker of a run's previews."""

    def __init__(self) -> None:
        self._steady = Steady()
        self._made_s = -inf

    def due(self, frame: Frame) -> bool:
        return frame.t_s - self._made_s >= MIN_PERIOD_S

    def make(self, frame: Frame, face: Face | None) -> tuple[Preview, Picture]:
        view = self._steady.follow(frame.t_s, None if face is None else face.points)
        self._made_s = frame.t_s
        full = np.array(frame.picture.shape[1::-1])
        corner, size = np.zeros(2, int), full
        if view is not None:
            size = np.clip((MARGIN * view[2] * np.array([ASPECT, 1])).astype(int), 1, full)
            corner = np.clip((view[:2] - size / 2).astype(int), 0, full - size)
        crop = frame.picture[corner[1] : corner[1] + size[1], corner[0] : corner[0] + size[0]]
        scale = min(1.0, LONG_SIDE_PX / size.max())
        width, height = np.maximum(1, size * scale).round().astype(int).tolist()
        # Always a new array: the ring's slot is written again while ZeroMQ is still sending.
        pixels = np.asarray(cv2.resize(crop, (width, height)), np.uint8)
        points = b""
        if face is not None:
            points = ((face.points[:, :2] - corner) * scale).astype(np.float32).tobytes()
        return Preview(frame.captured_at, (width, height), points), pixels
