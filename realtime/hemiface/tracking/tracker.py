"""From a picture to a face."""

from hemiface.tracking.crop import Crop, Pyramid
from hemiface.tracking.face import Face, Picture
from hemiface.tracking.finder import LOOKS, Finder
from hemiface.tracking.mesh import Mesh, crop_around
from hemiface.tracking.runtime import Device


class Tracker:
    def __init__(self, device: Device = "auto") -> None:
        self._mesh, self._finder = Mesh(device), Finder()
        self.device = self._mesh.device
        self.reset()

    def reset(self) -> None:
        self._crop: Crop | None = None

    def track(self, picture: Picture, t_s: float) -> Face | None:
        if self._crop is not None:
            views, confidence = self._mesh.named(Pyramid(picture, self._crop), self._crop)
            if confidence > 0.5:
                self._crop = self._crop.toward(crop_around(views[0]), 0.5)
                return Face(views[0], (picture.shape[1], picture.shape[0]))
        face = self.photo(picture)
        self._crop = crop_around(face.points) if face else None
        return face

    def photo(self, picture: Picture) -> Face | None:
        for look in LOOKS:
            for crop in self._finder.look(picture, *look):
                for _ in range(3):
                    views, confidence = self._mesh.named(
                        Pyramid(picture, crop), crop, (False, True)
                    )
                    crop = crop_around(views.mean(axis=0))
                if confidence > 0.5:
                    return Face(views.mean(axis=0), (picture.shape[1], picture.shape[0]))
        return None
