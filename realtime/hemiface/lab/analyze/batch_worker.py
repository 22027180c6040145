"""A process that analyses one file after another, every frame of each."""

import time
from contextlib import closing
from math import nan
from multiprocessing.connection import Connection

from hemiface.bus.messages import BED
from hemiface.errors import HemifaceError, explained, no_such_face
from hemiface.face.account.doubts import PictureDoubts
from hemiface.face.analysis import panels
from hemiface.face.analysis.core import Core
from hemiface.face.analysis.result import Result
from hemiface.face.event import Event
from hemiface.face.grading import words
from hemiface.face.grading.conclusion import with_doubts
from hemiface.lab.analyze.batch import Batch, FileOutcome, Job
from hemiface.lab.analyze.indices import IndexSeries
from hemiface.live.capture.frame import Frame
from hemiface.live.capture.photo import focal_px, is_photo, read_photo
from hemiface.live.capture.video import Video
from hemiface.live.every_frame import analysed
from hemiface.live.modes import Context, Mode
from hemiface.store.tables import Tables
from hemiface.tracking.face import Face
from hemiface.tracking.planes import whole

PROGRESS_S = 0.2
_MOST_THREADS = 8  # of the decoder


def run(pipe: Connection, batch: Batch, cores: int) -> None:
    """Answers each Job with fractions done, then its Outcome. `cores` are its own share."""
    core = Core(batch.settings, "cpu" if batch.cpu else "auto", batch.mirrored)
    while job := pipe.recv():
        with (
            explained("Cannot write the results", "choose another folder"),
            Tables(job.folder, header=False) as tables,
        ):
            outcome = _File(core, batch, job, tables).analyse(pipe, cores)
        pipe.send(outcome)


class _File:
    def __init__(self, core: Core, batch: Batch, job: Job, tables: Tables) -> None:
        self._core, self._batch, self._job, self._tables = core, batch, job, tables
        self._series = IndexSeries()
        self._events: list[Event] = []
        self._modes: list[Mode] = []
        self._frames = self._measured = 0
        self._notes: tuple[str, ...] = ()

    def analyse(self, pipe: Connection, cores: int) -> FileOutcome:
        job, error, doubts = self._job, "", PictureDoubts()
        photo = is_photo(job.path)
        self._core.reset()
        try:
            if photo:
                doubts = self._photo()
            else:
                self._video(pipe, cores)
        except HemifaceError as failure:
            error = str(failure)
        for event in self._core.finish():
            self._emit(event)
        told = {mode.name: mode.close() for mode in self._modes}
        self._tables.add_events(job.source, self._events)
        flags = tuple(event for event in self._events if event.kind == "involuntary")
        advisories = (event for event in self._events if event.kind == "advisory")
        grade = with_doubts(self._core.analyzer.last_grade, doubts, None)
        if frozen_s := self._core.analyzer.last_unprompted.doubts.frozen_s:
            self._notes += (f"{job.source}: {words.frozen(frozen_s)}",)
        return FileOutcome(
            *(job.source, photo, self._frames, self._measured, flags, grade, error),
            advisories=tuple(sorted(advisories, key=lambda event: event.onset_s)),
            series=self._series.array(),
            notes=self._notes,
            bedside=told.get(BED),
        )

    def _photo(self) -> PictureDoubts:
        """A sheet of one person's poses gets a row for each panel."""
        core, mirrored, choice = self._core, self._batch.mirrored, self._batch.settings.face
        picture = read_photo(self._job.path, mirrored)
        faces = core.tracker.everyone(picture)
        if choice and 0 < len(faces) < choice:
            raise no_such_face(self._job.source, choice, len(faces))
        sheet = [] if choice else panels.panels(picture, faces, mirrored)
        own = None if sheet else panels.patient_among(faces, choice)
        shown: list[Face | None] = [*sheet] or [own]
        for each in shown:
            face, measures = core.still(
                picture, each, nan if sheet else focal_px(self._job.path, picture)
            )
            self._add(face, Result(0.0, measures))
        return PictureDoubts(own.faces, own.number) if own else PictureDoubts()

    def _video(self, pipe: Connection, cores: int) -> None:
        batch, core, told_s = self._batch, self._core, 0.0
        video = Video.from_file(self._job.path, batch.mirrored)
        video.decode_on(min(cores, _MOST_THREADS))
        self._notes = video.notes
        context = Context(core, batch.settings, self._job.source, batch.mirrored, self._emit)
        self._modes = [factory(context) for factory in batch.modes]
        at_bed = any(mode.name == BED for mode in self._modes)
        core.scene, found = "bed" if at_bed else "video", False
        frames = iter(video) if self._modes else video.views()
        with closing(analysed(core, frames, cores)) as results:
            for seq, (picture, t_s, face, result) in enumerate(results):
                found |= face is not None
                self._add(face, result)
                for mode in self._modes:
                    mode.step(Frame(whole(picture), seq, t_s, nan), face, result)
                for event in result.events:
                    self._emit(event)
                if time.monotonic() - told_s > PROGRESS_S:
                    told_s = time.monotonic()
                    pipe.send(min(1.0, t_s / video.duration_s) if video.duration_s else 0.0)
        if batch.settings.face and not found:
            raise no_such_face(self._job.source, batch.settings.face)

    def _emit(self, event: Event) -> None:
        if event.ended:
            self._events.append(event)
        for mode in self._modes:
            mode.on_event(event)

    def _add(self, face: Face | None, result: Result) -> None:
        self._tables.add_frame(self._job.source, self._frames, face, result, self._batch.mirrored)
        self._series.add(result.t_s, result.measures)
        self._frames += 1
        self._measured += result.measures.status == "ok"
