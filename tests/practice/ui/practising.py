"""A process that coaches as the analysis does, on a story in place of a camera.

It takes the next beats of the story, as JSON, from each line of its standard input.
"""

import json
import queue
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import msgspec
import numpy as np

from hemiface.bus import messages
from hemiface.bus.server import Server
from hemiface.face.account.account import Account
from hemiface.face.analysis.result import Result, Settings
from hemiface.live.capture.frame import Frame
from hemiface.live.modes import Context
from hemiface.live.preview import Previewer
from hemiface.live.sound.speaker import RATE_HZ, Speaker
from hemiface.practice.mode import PRACTICE, Coaching
from hemiface.practice.storage.programme_file import read_programme
from hemiface.store.recorder_messages import RECORDER
from hemiface.store.recording import Recording
from tests.faces import PICTURE_PX, film, shape
from tests.practice.stories import FPS, story


class Unplugged(Speaker):
    def __enter__(self):
        return self


def main(folder):
    speaker, modes, lines = Unplugged(), {}, queue.Queue()
    settings = Settings("left")
    account = Account("left")
    core = SimpleNamespace(settings=settings, analyzer=SimpleNamespace(account=account))
    context = Context(core, settings, "story", False, print, modes)
    modes[RECORDER] = Recording(folder / "session", "practice", video=False)(context)
    programme = read_programme(folder / "programme.toml")
    mode = Coaching(programme, linger=True, speaker=lambda: speaker, spoken=False)(context)
    server, face = Server("story"), film(shape())
    # Blue on the patient's right, which is the picture's left, and green on their left.
    picture = np.zeros((*PICTURE_PX[::-1], 3), np.uint8)
    picture[:, :640, 0] = picture[:, 640:, 1] = 255
    preview = Previewer().make(Frame(picture, 0, 0.0, 0.0), face)
    threading.Thread(target=lambda: [*map(lines.put, sys.stdin), lines.put(None)]).start()
    print(msgspec.json.encode(server.address).decode(), flush=True)

    def beats():
        while True:
            server.serve(lambda command: mode.command(command.body))
            server.retain(messages.MODE + PRACTICE.encode(), mode.state())
            server.repeat()
            server.send_picture(*preview)
            try:
                yield from json.loads(lines.get(timeout=0.1) or sys.exit())
            except queue.Empty:
                continue

    with (folder / "sound").open("wb", buffering=0) as sound:
        for seq, (t_s, measures) in enumerate(story(beats())):
            frame, result = Frame(picture, seq, t_s, 0.0), Result(t_s, measures, affected="left")
            account.step(measures, t_s)
            for each in (modes[RECORDER], mode):
                each.step(frame, face, result)
            sound.write(speaker.render(RATE_HZ // FPS).tobytes())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
