"""Stories told to a bed, from faces made of points."""

import dataclasses
from contextlib import closing
from functools import cache
from itertools import cycle, islice

from msgspec.structs import replace

from hemiface.bedside.logic import orders
from hemiface.bedside.logic.advisory import LogEntry
from hemiface.bedside.logic.bed import Bed
from hemiface.bedside.logic.history import Minute
from hemiface.bedside.logic.obeying import obey
from hemiface.bedside.logic.picture import PictureSigns
from hemiface.bedside.storage.stay import BedFolder
from hemiface.bedside.storage.store import StayStore
from hemiface.face.account.account import Account
from hemiface.face.analysis.result import Result
from hemiface.face.measures.measurer import FaceMeasurer
from tests.faces import OPEN_MM, story

FPS = 5
SHUT = {"eye": (OPEN_MM, OPEN_MM)}
LEFT_DROOP = {**SHUT, "up": (-3, 0)}


@cache
def _measures(face):
    """A few noisy views, measured once through a known lens: whole nights are made of them."""
    views = story((1, None if face is None else dict(face)), fps=FPS)
    return [FaceMeasurer().measure(v and dataclasses.replace(v, focal_px=1065)) for _, v in views]


def results(*beats, account=None, edit=lambda measures: measures):
    """For beats as `faces.story` takes them, through the real account."""
    account = account or Account()
    for seconds, face in beats:
        views = _measures(None if face is None else tuple(face.items()))
        for measures in map(edit, islice(cycle(views), round(seconds * FPS))):
            t_s = max(account.t_s + 1 / FPS, 0.0)
            events = tuple(account.step(measures, t_s))
            yield Result(t_s, measures, events=events, observed=tuple(account.observed))


def blinking(seconds, closing=(OPEN_MM, OPEN_MM), **face):
    return [(2.8, face), (0.2, {**face, "eye": closing})] * round(seconds / 3)


def smiles(count, left=9, right=9, **face):
    return [(1.6, {"smile": (left, right), **face}), (4.2, face), (0.2, face | SHUT)] * count


def speech(seconds, left=1.0, right=1.0):
    rounded = {"out": (-3 * left, -3 * right), "jaw": 3}
    return [(0.2, rounded), (0.2, {}), (0.2, rounded), (0.4, {}), (0.2, SHUT)] * round(
        seconds / 1.2
    )


def tilted(tilt_mm):
    """The tracker's error in some posture: the left corner reads lower."""
    return lambda m: replace(m, left=replace(m.left, corner_mm=m.left.corner_mm - tilt_mm))


def leave_a_droop(source, patient):
    """As a run that was killed would. Returns the stay's path."""
    night = Night().play((22, SHUT), (14, LEFT_DROOP))
    with closing(BedFolder("Bed 7")) as place:
        path = place.path(place.stay(source, patient))
    with closing(StayStore(path)) as store:
        store.save(night.bed, night.t_s, night.news)
    return path


class Night:
    def __init__(self):
        self.bed, self.news, self.t_s = Bed(), [], 0.0
        self.account = Account()

    def play(self, *beats, signs=PictureSigns(), edit=lambda measures: measures):  # noqa: B008
        for result in results(*beats, account=self.account, edit=edit):
            self.t_s += 1 / FPS
            self.news += self.bed.step(result, signs, self.t_s)
        return self

    def wait(self, seconds):
        for _ in range(round(seconds)):
            self.t_s += 1
            self.news += self.bed.idle(self.t_s)
        return self

    def tell(self, order):
        self.news += obey(self.bed, order, self.t_s)
        return self

    def assess(self, seen="changed"):
        return self.tell(orders.Acknowledge(self.state.advisories[0].id, "AB", seen))

    @property
    def state(self):
        return self.bed.state()

    @property
    def up(self):
        return [(each.finding.label, each.finding.side) for each in self.state.advisories]

    @property
    def entries(self):
        return [each for each in self.news if isinstance(each, LogEntry)]

    @property
    def reasons(self):
        return [each.reason for each in self.entries if each.reason]

    @property
    def actions(self):
        return [each.action for each in self.entries]

    @property
    def raised(self):
        return [e.advisory for e in self.news if isinstance(e, LogEntry) and e.action == "raised"]

    @property
    def minutes(self):
        return [each for each in self.news if isinstance(each, Minute)]
