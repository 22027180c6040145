"""What each stage of the live path costs, run one after another in one process."""

import secrets
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from statistics import fmean

import numpy as np

from hemiface.bus.feed import Feed
from hemiface.bus.server import Server
from hemiface.face.analysis.core import Core
from hemiface.live.capture.frame import Frame
from hemiface.live.capture.ring import Ring
from hemiface.live.capture.video import Video
from hemiface.live.preview import Previewer
from hemiface.live.publisher import Publisher
from tools.bench.clips import clip_720p
from tools.bench.live import subscriber
from tools.bench.table import Row

FRAMES = 300


def run() -> list[Row]:
    costs_ms: dict[str, list[float]] = defaultdict(list)

    @contextmanager
    def timed(stage: str) -> Iterator[None]:
        began_s = time.thread_time()
        yield
        costs_ms[stage].append(1000 * (time.thread_time() - began_s))

    core, ring, previewer = Core(), Ring(), Previewer()
    pictures = iter(Video.from_file(clip_720p(30, FRAMES)))
    with (
        subscriber() as (endpoint, _),
        closing(Feed(endpoint)) as feed,
        closing(Server(secrets.token_hex(3))) as server,
    ):
        publisher = Publisher(server, feed, "bench", core.device)
        for seq in range(FRAMES):
            with timed("Decode H.264 and convert to BGR"):
                picture, t_s = next(pictures)
            with timed("Through the ring"):
                ring.write(Frame(picture, seq, t_s, time.time()))
                frame = ring.readers[0].take(1.0)
            assert frame is not None
            with timed(f"Track, on {core.device}"):
                face = core.tracker.track(frame.picture, t_s)
            with timed("Measure, detect and grade"):
                result = core.analyzer.step(face, t_s)
            with timed("Serialise and publish, to the bus and the feed"):
                publisher.frame(frame, result)
            with timed("Make the preview"):
                previewer.make(frame, face)
    costs_ms["All"] = np.sum(list(costs_ms.values()), axis=0).tolist()
    return [
        Row(stage, f"{fmean(costs):.2f} ms (p95 {np.percentile(costs, 95):.2f})")
        for stage, costs in costs_ms.items()
    ]
