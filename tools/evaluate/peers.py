"""MediaPipe's two plain trackers, as callables from a picture to a face like our own."""

from collections.abc import Callable
from itertools import count
from typing import Any

import cv2
import mediapipe as mp
import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.face import Face, Picture
from hemiface.tracking.landmarks import MESH_NUMBERS, centre_brows
from tools.paths import DATA

Track = Callable[[Picture], Face | None]


class _Peer:
    def mesh(self, picture: Picture) -> NDArray[np.float32] | None:
        """All 478 points, in pixels."""
        marks = self.landmarks(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))
        if marks is None:
            return None
        height, width = picture.shape[:2]
        return np.array([(m.x * width, m.y * height, m.z * width) for m in marks], np.float32)

    def landmarks(self, rgb: NDArray[Any]) -> Any:
        raise NotImplementedError

    def __call__(self, picture: Picture) -> Face | None:
        mesh = self.mesh(picture)
        size = picture.shape[1], picture.shape[0]
        return None if mesh is None else Face(centre_brows(mesh[MESH_NUMBERS]), size)


class FaceMesh(_Peer):
    """The refined Face Mesh. With `video`, each picture follows on from the last."""

    def __init__(self, video: bool = False, refined: bool = True) -> None:
        self._graph = mp.solutions.face_mesh.FaceMesh(not video, refine_landmarks=refined)

    def landmarks(self, rgb: NDArray[Any]) -> Any:
        faces = self._graph.process(rgb).multi_face_landmarks
        return faces[0].landmark if faces else None


class FaceLandmarker(_Peer):
    """The Face Landmarker task. With `video`, pictures are taken to come at 30 a second."""

    def __init__(self, video: bool = False) -> None:
        vision = mp.tasks.vision
        options = vision.FaceLandmarkerOptions(
            mp.tasks.BaseOptions(str(DATA / "peers" / "face_landmarker.task")),
            running_mode=vision.RunningMode.VIDEO if video else vision.RunningMode.IMAGE,
        )
        self._task = vision.FaceLandmarker.create_from_options(options)
        self._clock_ms = count(0, 33) if video else None

    def landmarks(self, rgb: NDArray[Any]) -> Any:
        image = mp.Image(mp.ImageFormat.SRGB, np.ascontiguousarray(rgb))
        if self._clock_ms:
            faces = self._task.detect_for_video(image, next(self._clock_ms)).face_landmarks
        else:
            faces = self._task.detect(image).face_landmarks
        return faces[0] if faces else None


PEERS = {"Face Mesh": FaceMesh, "Face Landmarker": FaceLandmarker}
