"""Stories of points, played live and read as a file."""

from hemiface.face.analysis.analyzer import Analyzer
from hemiface.face.analysis.result import Settings
from tests.faces import story

REST, PAUSE = (2.0, {}), (1.2, {})
SHUT = 20
BROWS, CLOSURE = {"brow": (9, 8.5)}, {"eye": (SHUT, SHUT)}
SMILE = {"smile": (9, 9.5), "eye": (2, 2.2), "jaw": 5}
EVEN = [BROWS, CLOSURE, SMILE]
# Each leaves the left side out.
ONE_BROW, WINK, SMIRK = {"brow": (1, 9)}, {"eye": (2, SHUT)}, {"smile": (1, 9)}
BLINK = [(0.2, CLOSURE), (1.3, {})]
WEAK_BLINK = [(0.2, {"eye": (2, SHUT)}), (1.3, {})]
TALK = [(0.15, {"out": (-3, -3)}), (0.15, {"jaw": 7})] * 6


def held(*poses, hold_s=1.2):
    return [beat for pose in poses for beat in ((hold_s, pose), PAUSE)]


class Played:
    def __init__(self, *beats, given=None, fps=15, frames=None):
        self.frames = list(frames or story(*beats, fps=fps))
        self.analyzer = Analyzer(Settings(given))
        self.results = [self.analyzer.step(face, t_s) for t_s, face in self.frames]
        told = [event for result in self.results for event in result.events]
        self.events = [event for event in (*told, *self.analyzer.finish()) if event.ended]
        self.grade = self.analyzer.last_grade

    def labels(self, kind):
        return [event.label for event in self.events if event.kind == kind]

    @property
    def ever_said(self):
        """Every weak side, warning and grade above I that was shown at any moment."""
        grades = {result.grade for result in self.results} | {self.grade}
        said = {each for g in grades for each in (g.affected, g.house_brackmann, *g.warnings.codes)}
        return said - {None, 1}
