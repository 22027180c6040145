"""Sessions recorded from stories, through the real recorder and analyzer but with no tracker."""

import csv

import numpy as np
from msgspec.msgpack import encode

from hemiface.face.analysis.analyzer import Analyzer
from hemiface.face.analysis.core import Core
from hemiface.face.analysis.result import Settings
from hemiface.face.measures.values import Measures
from hemiface.live.capture.frame import Frame
from hemiface.live.modes import Context
from hemiface.store.columns import shifted
from hemiface.store.recorder_messages import RECORDER
from hemiface.store.recording import Recording
from hemiface.store.replay import REST
from hemiface.store.session import Session
from hemiface.tracking.skin import SkinFollower
from tests.faces import story

SYNKINESIS = {"out": (-5, -6), "eye": (3.5, 0)}  # a pucker that narrows the left eye
BEATS = ((3, {}), (1.5, SYNKINESIS), (1, {}), (0.3, None), (1, {}), (1.5, SYNKINESIS), (1, {}))
AWKWARD = (
    "=1+1",
    "<b>bold</b> &amp;",
    'she said "no", twice',
    "one\ntwo\r\nthree\tfour \\n",
    "顔面 مرحبا 🙂",
    "n/a",
    '"@SUM(A1)',
    "'); DROP TABLE frames; --",
)


def numbered(number, size_px=(64, 48)):
    """A picture that tells its number after any encoding."""
    bits = np.array([255 * (number >> bit & 1) for bit in range(12)], np.uint8)
    stripes = bits[np.arange(size_px[0]) * 12 // size_px[0]]
    return np.ascontiguousarray(
        np.broadcast_to(stripes[None, :, None], (size_px[1], size_px[0], 3))
    )


def number_of(picture):
    middles = picture[
        picture.shape[0] // 2, ((np.arange(12) + 0.5) * picture.shape[1] / 12).astype(int), 0
    ]
    return int((middles > 127) @ (1 << np.arange(12)))


class PointsCore(Core):
    def __init__(self, settings):
        self.settings, self._model = settings, None
        self.analyzer, self.skin = Analyzer(settings), SkinFollower(None)


class Run:
    """Calls the recorder as the analysis process does."""

    def __init__(self, folder, source="camera 0", zero_at=1e9, **recording):
        self.zero_at, self.clock_set_by_s = zero_at, 0.0
        self.core, self.events, self.results = PointsCore(Settings("left")), [], []
        modes = {}
        self.context = Context(self.core, self.core.settings, source, False, self.tell, modes)
        self.recorder = modes[RECORDER] = Recording(folder, **recording)(self.context)

    def tell(self, event):
        self.events.append(event)
        self.recorder.on_event(event)

    def step(self, seq, t_s, face, size_px=(64, 48)):
        result = self.core.analyzer.step(face, t_s)
        self.results.append(result)
        frame = Frame(numbered(seq, size_px), seq, t_s, self.zero_at + t_s)
        self.recorder.step(frame._replace(clock_set_by_s=self.clock_set_by_s), face, result)
        for event in result.events:
            self.tell(event)

    def play(self, *beats):
        for seq, (t_s, face) in enumerate(story(*beats or BEATS)):
            self.step(seq, t_s, face)
        return self

    def command(self, command):
        self.recorder.command(encode(command))

    def end(self):
        for event in self.core.finish():
            self.tell(event)
        return Session(self.recorder.close().folder)


def read_table(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **dialect))


def replay(session):
    """The events that the stored points raise, in the order of `Session.raised_events`."""
    analysis, rest = session.analysis, session.get(REST, Measures)
    analyzer = Analyzer(analysis.settings, first_id=analysis.first_event_id, rest=rest)
    events, frames = [], list(session.frames())
    for stored in frames:
        if stored.rest_retaken:
            analyzer.retake_rest()
        events += analyzer.step(stored.face, stored.clock_s).events
    if session.ending == "finished" or session.analysis.number > 1:  # else the run went on
        events += analyzer.finish()
    return [shifted(event, frames[0].clock_s - frames[0].t_s) for event in events]
