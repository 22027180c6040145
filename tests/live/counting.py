"""A mode for the analysis process to import."""

import time

from msgspec.msgpack import decode

from hemiface.face.event import Event
from hemiface.live.modes import Mode


class Counter(Mode):
    name = "counter"

    def __init__(self, context):
        self.context, self.faces, self.frames, self.notes = context, 0, 0, []

    def step(self, frame, face, result):
        self.frames += 1
        self.faces += face is not None and result.t_s == frame.t_s

    def command(self, body):
        self.context.emit(Event(0, "annotation", decode(body, type=str), 0.0))
        self.done = True

    def on_event(self, event):
        if event.kind == "annotation":
            self.notes.append(event.label)

    def state(self):
        return self.faces

    def close(self):
        return self.frames, self.notes


class Slow(Counter):
    def step(self, frame, face, result):
        time.sleep(0.15)
