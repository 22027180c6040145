"""Analysing files on every core, into tables in the order given."""

import os
import shutil
from collections import Counter, deque
from collections.abc import Callable, Generator
from contextlib import closing
from multiprocessing.connection import wait
from pathlib import Path

import numpy as np
import psutil
from msgspec import Struct

from hemiface.errors import HemifaceError, printable
from hemiface.face.analysis.result import Settings
from hemiface.face.event import Event
from hemiface.face.grading.estimate import Grade
from hemiface.lab.analyze.indices import plot_indices
from hemiface.live.capture.folders import expand, files_in
from hemiface.live.modes import ModeFactories
from hemiface.live.processes.child import Child, usable_cores
from hemiface.store.saving import Output
from hemiface.store.tables import TABLES, Tables

RESULTS = (*TABLES, "indices.png", "indices-photos.png", "indices-[0-9][0-9][0-9]*.png")
WORKER_BYTES = 500_000_000  # with room for a large picture


class Batch(Struct, frozen=True):
    settings: Settings = Settings()
    mirrored: bool = False
    cpu: bool = False  # even where CUDA works
    cores: int | None = None  # None is all of them
    modes: ModeFactories = ()  # made anew for each video


class Job(Struct, frozen=True):
    number: int
    path: Path
    source: str
    folder: Path  # for its own part of the tables


class FileOutcome(Struct, frozen=True):
    source: str
    photo: bool = False
    frames: int = 0
    measured: int = 0
    flags: tuple[Event, ...] = ()
    grade: Grade = Grade()
    error: str = ""  # the frames before the fault are kept
    advisories: tuple[Event, ...] = ()
    series: np.ndarray | None = None
    notes: tuple[str, ...] = ()  # on how the file was read
    bedside: object = None  # what a bed would have told its nurse


def analyze(
    inputs: list[Path],
    out: Path,
    batch: Batch,
    overwrite: bool = False,
    progress: Callable[[float], None] = lambda _: None,
) -> list[FileOutcome]:
    """A bad file gets an error in its outcome, and the others are done."""
    ours = _earlier_results(out)
    paths = [path for path in expand(inputs) if path.resolve() not in ours]
    if not paths:
        raise HemifaceError(
            f"There is no video or photo in {printable(inputs[0])}: check the name."
        )
    names = Counter(path.name for path in paths)
    with Output(out, RESULTS, overwrite) as draft:
        jobs = [
            Job(n, path, printable(path.name if names[path.name] == 1 else path), draft / str(n))
            for n, path in enumerate(paths)
        ]
        finished: dict[int, FileOutcome] = {}
        with closing(_run(jobs, batch, progress)) as results:
            for job, outcome in results:
                finished[job.number] = outcome
                if outcome.frames and outcome.series is not None and not outcome.photo:
                    label = f"-{job.number + 1:03}-{job.path.stem[:40]}" if jobs[1:] else ""
                    plot = draft / f"indices{label}.png"
                    plot_indices(plot, job.source, outcome.series, outcome.flags)
        outcomes = [finished[job.number] for job in jobs]
        if any(outcome.frames for outcome in outcomes):
            with Tables(draft) as tables:
                for job, outcome in zip(jobs, outcomes, strict=True):
                    if outcome.frames:
                        tables.append(job.folder)
                    shutil.rmtree(job.folder)
            _plot_photos(draft, outcomes)
    return outcomes


def not_media(inputs: list[Path], out: Path) -> list[Path]:
    """The files in the given folders that `analyze` passes over."""
    media, ours = set(expand(inputs)), _earlier_results(out)
    folders = (path for path in inputs if os.path.isdir(path))  # noqa: PTH112 (never raises)
    found = (path for folder in folders for path in files_in(folder))
    return [path for path in found if path not in media and path.resolve() not in ours]


def _earlier_results(out: Path) -> set[Path]:
    return {path.resolve() for pattern in RESULTS for path in out.glob(pattern)}


def _plot_photos(folder: Path, outcomes: list[FileOutcome]) -> None:
    if photos := [each.series for each in outcomes if each.photo and each.series is not None]:
        series = np.concatenate(photos)
        series[:, 0] = np.arange(1, len(series) + 1)
        name = "indices.png" if all(each.photo for each in outcomes) else "indices-photos.png"
        plot_indices(folder / name, "photos", series, photos=True)


def _size_bytes(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:  # The file's worker will report the error.
        return 0


def _run(
    jobs: list[Job], batch: Batch, progress: Callable[[float], None]
) -> Generator[tuple[Job, FileOutcome], None, None]:
    """Runs the jobs. The standard pools are not used, since they leave semaphores behind when
    killed, and lose every job if one worker crashes."""
    cores = batch.cores or usable_cores()
    count = min(cores, len(jobs), max(1, psutil.virtual_memory().available // WORKER_BYTES))
    share = -(-cores // count)
    sizes = [_size_bytes(job.path) for job in jobs]
    # The largest first, so that no core is left alone with a long video at the end.
    queue = deque(sorted(jobs, key=lambda job: -sizes[job.number]))
    busy: dict[Child, Job] = {}
    fractions: dict[Child, float] = {}
    done_bytes, all_bytes = 0, sum(sizes) or 1

    def employ(worker: Child | None) -> None:
        if queue:
            worker = worker or Child("hemiface.lab.analyze.batch_worker:run", batch, share)
            busy[worker] = job = queue.popleft()
            job.folder.mkdir()
            worker.send(job)
        elif worker:
            worker.stop()

    try:
        for _ in range(count):
            employ(None)
        while busy:
            ready = wait([worker.pipe for worker in busy])
            worker = next(worker for worker in busy if worker.pipe in ready)
            job, alive = busy[worker], True
            try:
                message = worker.receive()
            except EOFError:
                worker.stop()
                error = f"The analysis of {job.source} was killed or crashed: try it on its own."
                message, alive = FileOutcome(job.source, error=error), False
            if isinstance(message, FileOutcome):
                del busy[worker]
                fractions.pop(worker, None)
                done_bytes += sizes[job.number]
                employ(worker if alive else None)
                yield job, message
            else:
                fractions[worker] = message * sizes[job.number]
            progress((done_bytes + sum(fractions.values())) / all_bytes)
    finally:
        for worker in busy:
            worker.stop()
