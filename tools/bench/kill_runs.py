"""Kill every process of a recording run at a random moment, and check what it left.

python -m tools.bench.kill_runs [--runs 50] [--seed 0]

Needs POSIX process groups. A kill is not a power cut: what the system had accepted is kept.
"""

import argparse
import csv
import hashlib
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

import av
import numpy as np

from hemiface.assets import DEMO_CLIP
from hemiface.bus.address import running
from hemiface.bus.client import Client
from hemiface.bus.messages import Reply
from hemiface.lab.export.bundle import export
from hemiface.lab.logic.review import Review
from hemiface.store.metadata import VIDEO
from hemiface.store.places import is_session
from hemiface.store.recorder_messages import RECORDER, Annotate
from hemiface.store.session import Session
from tools.bench.table import Row, print_table

LONGEST_S = 5.0  # of recording before the kill: several commits, checkpoints and keyframes
NOTE_EVERY_S = 0.1
START_S = 120.0


class Killed(NamedTuple):
    acknowledged: list[str]  # the notes that the recorder said were on the disk
    published_s: list[float]  # the times of the frames that were analysed
    killed_at: float  # Unix seconds


class Outcome(NamedTuple):
    frames: int
    lost_s: float  # from the last frame with a row and a picture, to the last analysed
    lost_frames: int
    lost_by_clock_s: float  # from that frame's capture to the kill
    acknowledged: int
    missing_notes: int
    unmatched: int  # rows without a picture and pictures without a row, all at the very end


def record_and_kill(folder: Path, after_s: float) -> Killed:
    """`after_s` counts from when the session's metadata appears."""
    arguments = ("monitor", str(DEMO_CLIP), "--headless", "--json", "--record", str(folder))
    acknowledged: list[str] = []
    samples = []

    def replied(text: str, reply: Reply) -> None:
        acknowledged.extend([] if reply.error else [text])

    with subprocess.Popen(
        [sys.executable, "-m", "hemiface", *arguments], start_new_session=True
    ) as process:
        try:
            give_up_s = time.monotonic() + START_S
            while not is_session(folder):
                if process.poll() is not None or time.monotonic() > give_up_s:
                    raise RuntimeError("The monitor did not start recording.")
                time.sleep(0.001)
            kill_s, note_s = time.monotonic() + after_s, 0.0
            with closing(Client(running()[0])) as client:
                while (now_s := time.monotonic()) < kill_s:
                    if now_s > note_s:
                        note_s, text = now_s + NOTE_EVERY_S, f"note {now_s}"
                        client.command(
                            RECORDER, Annotate("Note", text=text), partial(replied, text)
                        )
                    samples += client.poll(0.002)
                os.killpg(process.pid, signal.SIGKILL)
                killed_at = time.time()
                process.wait()
                time.sleep(0.1)
                samples += client.poll()  # what was already on its way counts too
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    return Killed(acknowledged, [0.0, *(each.result.t_s for each in samples)], killed_at)


def fingerprint(folder: Path) -> dict[str, tuple[int, str]]:
    return {
        str(path.relative_to(folder)): (
            path.stat().st_mtime_ns,
            hashlib.sha256(path.read_bytes()).hexdigest(),
        )
        for path in folder.rglob("*")
        if path.is_file()
    }


def video_times_s(path: Path) -> list[float]:
    """As an ordinary player decodes it, with no help from the database."""
    if not path.exists() or not path.stat().st_size:
        return []
    try:
        with av.open(str(path)) as container:
            return [frame.time for frame in container.decode(video=0)]
    except av.EOFError:  # a header, and no picture yet
        return []


def examine(folder: Path, out: Path, killed: Killed, film: bool = True) -> Outcome:
    """Raises if the session does not open, export or play, or if reading changed it."""
    from hemiface.lab.ui.teaching import write_film

    before = fingerprint(folder)
    review = Review(session := Session(folder))
    done = export(session, out, filmer=write_film if film else None)
    rows_s, video_s = review.times_s, video_times_s(folder / VIDEO)
    both = min(len(rows_s), len(video_s))
    assert np.allclose(rows_s[:both], video_s[:both], atol=0.001), "rows and pictures disagree"
    assert all(session.pictures.get(frame) is not None for frame in range(both))
    assert not done.warnings, done.warnings
    if film and len(rows_s):
        cards = sum(gap.reason != "skipped" for gap in review.gaps)
        assert len(video_times_s(out / "teaching.mp4")) == len(rows_s) + cards
    with (out / "events.csv").open(encoding="utf-8-sig", newline="") as file:
        notes = {row["text"] for row in csv.DictReader(file)}
    assert fingerprint(folder) == before, "reading changed the session"
    last_s, by_clock_s = 0.0, killed.published_s[-1]
    if both:
        last_s = rows_s[both - 1]
        by_clock_s = killed.killed_at - session.arrays("captured_at")["captured_at"][both - 1]
    return Outcome(
        *(len(rows_s), max(0.0, killed.published_s[-1] - last_s)),
        *(sum(t_s > last_s + 0.001 for t_s in killed.published_s), by_clock_s),
        *(len(killed.acknowledged), len(set(killed.acknowledged) - notes)),
        abs(len(rows_s) - len(video_s)),
    )


def run(runs: int = 50, seed: int = 0) -> list[Row]:
    rng, outcomes = random.Random(seed), []
    for number in range(runs):
        # A short path, for the sockets. The run is alone there, so no other monitor is touched.
        with TemporaryDirectory(dir="/tmp") as place, patch.dict(os.environ, XDG_RUNTIME_DIR=place):
            folder, after_s = Path(place, "session"), rng.uniform(0, LONGEST_S)
            killed = record_and_kill(folder, after_s)
            try:
                outcomes.append(examine(folder, Path(place, "out"), killed))
            except Exception as error:
                print(f"Run {number}, killed after {after_s:.2f} s: {error!r}", file=sys.stderr)
    table = np.reshape(outcomes, (-1, len(Outcome._fields)))
    worst, total = Outcome(*table.max(axis=0, initial=0)), Outcome(*table.sum(axis=0))
    whole = f"{len(outcomes)} of {runs}"
    notes = f"{total.missing_notes:.0f} of {total.acknowledged:.0f}"
    by_clock_s = worst.lost_by_clock_s
    return [
        Row("Open, export and play, untouched", whole, "all", met=len(outcomes) == runs),
        Row("Most analysed time lost", f"{worst.lost_s:.2f} s", "1 s", met=bool(worst.lost_s <= 1)),
        Row(
            "Last kept capture to kill, most",
            f"{by_clock_s:.2f} s",
            "1 s",
            met=bool(by_clock_s <= 1),
        ),
        Row("Acknowledged annotations lost", notes, "none", met=not total.missing_notes),
        Row("Most frames at the end with a row or a picture alone", f"{worst.unmatched:.0f}"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rows = run(options.runs, options.seed)
    print_table("Recording runs killed at random", rows)
    sys.exit(any(row.met is False for row in rows))


if __name__ == "__main__":
    main()
