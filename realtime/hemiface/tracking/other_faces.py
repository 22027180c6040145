"""The other faces in a picture: their numbers, and whether one of them could be the patient."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.crop import Crop, Pyramid
from hemiface.tracking.likeness import colouring
from hemiface.tracking.planes import View

# In a photo, a face under the first share of the largest one's size is in the background. In a call
# the patient may be the inset, so any face counts down to the second, if it can be measured.
_RIVAL_SHARE, _INSET_SHARE, _MEASURABLE_PX = 0.4, 0.2, 160.0
_IN_LINE = 0.25  # faces this near, in crops' widths, are in one column or row
# A search costs about two frames' analysis. The second comes early, since a call may fade in.
_SECOND_SEARCH_S, _SEARCH_EVERY_S = 2.0, 6.0
# A face that is found in no more than this share of the searches was only passing by.
_PASSING_SHARE = 1 / 3
# A printed face changes no part of its colouring by this much, as a logarithm.
_LIVING_CHANGE, _GLANCE_EVERY_S = 0.15, 0.4
_MOST_RIVALS = 16


def from_the_left(places: Sequence[Crop], mirrored: bool = False) -> list[int]:
    """Their order as the file has them. Of those in one column, the top one comes first."""
    return _in_lines(places, [(-p.x if mirrored else p.x, p.y) for p in places])


def as_read(places: Sequence[Crop], mirrored: bool = False) -> list[int]:
    """Their order row by row, as on a page."""
    return _in_lines(places, [(p.y, -p.x if mirrored else p.x) for p in places])


def _in_lines(places: Sequence[Crop], keys: list[tuple[float, float]]) -> list[int]:
    line, lines = -math.inf, {}
    for n in sorted(range(len(places)), key=keys.__getitem__):
        if keys[n][0] - line > _IN_LINE * places[n].size_px:
            line = keys[n][0]
        lines[n] = line, keys[n][1]
    return sorted(lines, key=lines.__getitem__)


def rivals(place: Crop, others: Sequence[Crop]) -> list[Crop]:
    """The faces that could equally be the patient's."""
    return [each for each in others if each.size_px >= _RIVAL_SHARE * place.size_px]


def smallest_inset(place: Crop) -> Crop:
    """The smallest face beside this one that could be the patient's in a video."""
    inset_px = max(_INSET_SHARE * place.size_px, _MEASURABLE_PX)
    return replace(place, size_px=min(inset_px, _RIVAL_SHARE * place.size_px))


@dataclass
class _OtherFace:
    place: Crop
    first: NDArray[np.float32]  # its colouring
    alive: bool = False


class OtherFaces:
    """The other faces that a video has shown beside the one that is followed."""

    def __init__(self) -> None:
        self._searches = self._crowded = 0
        self._search_s = self._glance_s = -math.inf
        self._rivals: list[_OtherFace] = []
        self._count, self._number = 1, 1

    def search_due(self, t_s: float) -> bool:
        return t_s >= self._search_s

    def note(
        self, picture: View, own: Crop, others: Sequence[Crop], mirrored: bool, t_s: float
    ) -> None:
        """What a search has found."""
        self._search_s = t_s + (_SEARCH_EVERY_S if self._searches else _SECOND_SEARCH_S)
        self._searches += 1
        if found := [each for each in others if each.size_px >= smallest_inset(own).size_px]:
            self._crowded += 1
            self._count = 1 + len(others)
            self._number = 1 + from_the_left([own, *others], mirrored).index(0)
        for place in found:
            if not any(place.coincides(each.place) for each in self._rivals):
                self._rivals.append(_OtherFace(place, _colouring(picture, place)))
        del self._rivals[:-_MOST_RIVALS]

    def glance(self, picture: View, t_s: float) -> None:
        """Checks the other faces for movement, until one has shown some."""
        if self._rivals and t_s >= self._glance_s and not any(r.alive for r in self._rivals):
            self._glance_s = t_s + _GLANCE_EVERY_S
            for rival in self._rivals:
                change = np.abs(_colouring(picture, rival.place) - rival.first)
                rival.alive = bool(change.max() > _LIVING_CHANGE)

    def standing(self, own_alive: bool) -> tuple[int, int]:
        """How many faces there are and the followed one's number, or (1, 1) if no other could be
        the patient's. Beside a living face, one that has never changed is a poster."""
        stayed = self._crowded > _PASSING_SHARE * self._searches
        if stayed and (not own_alive or any(rival.alive for rival in self._rivals)):
            return self._count, self._number
        return 1, 1


def _colouring(picture: View, place: Crop) -> NDArray[np.float32]:
    head = Crop(place.x, place.y, 0.7 * place.size_px, place.angle_rad)
    return colouring(Pyramid(picture, head), head)
