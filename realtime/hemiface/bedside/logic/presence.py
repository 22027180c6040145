"""Whether the face in view is the patient's."""

from math import nan

from msgspec import Struct

from hemiface.bedside.logic.picture import PictureSigns

# The patient may have changed if the bed was seen empty for the first of these times, or not seen
# at all for the second.
EMPTY_S, UNSEEN_S = 2 * 60.0, 10 * 60.0
# A quick turn can make the patient look like someone else, for less time than this.
MOMENT_S = 2.0


class Presence(Struct):
    """Another face is not measured at all. One that only may be another's is, since a droop in it
    matters either way, but it vouches for nothing."""

    person: int | None = None  # the tracker's number for the patient, in this run
    other: int | None = None  # its number for the last face seen, if that was another
    doubted: bool = False
    other_s: float = nan  # since when that face has been the last seen
    face_s: float = nan  # when the patient's living face was last seen
    empty_s: float = 0.0

    def see(self, signs: PictureSigns, alive: bool, known: bool, t_s: float) -> None:
        """A face is in view. Until the patient is `known`, it is theirs."""
        if self.person is None or not known:
            self.person = signs.person
        self.other_s = t_s if self.other is None else self.other_s
        self.other = None if signs.person == self.person else signs.person
        if self.other is None and alive:
            away = self.empty_s > EMPTY_S or t_s - self.face_s > UNSEEN_S
            self.doubted |= known and (away or signs.unfamiliar)
            self.face_s, self.empty_s = t_s, 0.0

    def in_question(self, t_s: float) -> bool:
        return self.doubted or (self.other is not None and not t_s - self.other_s < MOMENT_S)

    def confirm(self) -> None:
        """A nurse says that the face last seen is the patient's."""
        self.person = self.person if self.other is None else self.other
        self.other, self.doubted, self.face_s, self.empty_s = None, False, nan, 0.0
