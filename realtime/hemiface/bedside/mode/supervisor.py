"""Keeps a bed watched: whatever dies or hangs is started again from the saved state.

It holds no camera, network or model itself, so that there is little here to crash.
"""

import logging
import os
import socket
import time
from contextlib import ExitStack, suppress
from functools import partial
from logging.handlers import RotatingFileHandler
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from hemiface.bedside.logic import orders
from hemiface.bedside.logic.advisory import NO_PICTURE
from hemiface.bedside.logic.state import BedState
from hemiface.bedside.mode import workers
from hemiface.bedside.mode.sides import stream_mirrors
from hemiface.bedside.mode.watch import LiveBedMode, Setup
from hemiface.bedside.network.pairing import endpoint
from hemiface.bedside.storage.stay import BedFolder
from hemiface.bus.address import Address, bed_address_name, withdraw
from hemiface.bus.client import Client
from hemiface.bus.messages import HEARTBEAT_S
from hemiface.errors import HemifaceError, printable
from hemiface.face.analysis.result import Settings
from hemiface.live.capture.devices import is_live
from hemiface.live.modes import Context, Mode
from hemiface.live.plan import Plan, Summary
from hemiface.live.processes.supervised import STARTING_S, RestartingChild, SupervisedChild
from hemiface.live.run import FINISH_S, CrashError
from hemiface.private_files import make_private
from hemiface.store.metadata import read_metadata
from hemiface.store.places import already_taken, data_folder, is_taken, patient_folder
from hemiface.store.preferences import load_preferences
from hemiface.store.recorder_messages import RECORDER, RecorderState
from hemiface.store.recording import Recording
from hemiface.store.stays import Stay, read_stay

LOG_BYTES, OLD_LOGS = 1 << 20, 4

# Viewers show the silence sooner. This leaves time to be measuring again within 10 s.
HUNG_S = 4.0
# A camera's driver can hang in a way that reconnecting does not cure. A new process frees it.
STUCK_S = 60.0
_RETRY_S = 1.0
_NOTE_S = 2.0


class _Unrecorded(Mode):
    name = RECORDER

    def __init__(self, why: str) -> None:
        self._state = RecorderState(warning=f"Nothing is being recorded. {why}")

    def state(self) -> RecorderState:
        return self._state

    def close(self) -> RecorderState:
        return self._state


def record_or_warn(recording: Recording, context: Context) -> Mode:
    try:
        return recording(context)
    except HemifaceError as error:
        return _Unrecorded(str(error))


def may_record(recording: Recording, stay: Stay, resumed: bool) -> bool:
    """Whether to record. Only the stay that began a recording may go on with it in the same
    folder."""
    if recording.folder is None or not is_taken(recording.folder):
        return True
    if not stay.first:  # it ended with an earlier patient
        return False
    with suppress(HemifaceError):
        about = read_metadata(recording.folder)
        theirs = patient_folder(about.patient) == patient_folder(stay.patient)
        if resumed and theirs and about.kind == "bedside":
            return True
    raise already_taken(recording.folder)


class ServiceLog:
    """Give it fixed phrases only: an error's text can hold a file's name or a stream's address."""

    def __init__(self, name: str) -> None:
        self.path = data_folder() / "logs" / f"{name}.log"
        self._handler = RotatingFileHandler(self.path, "a", LOG_BYTES, OLD_LOGS, "utf-8", True)
        self._handler.setFormatter(
            logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S%z")
        )

    def write(self, phrase: str) -> None:
        with suppress(OSError):
            make_private(self.path.parent)
            self._handler.handle(logging.makeLogRecord({"msg": phrase}))

    def close(self) -> None:
        with suppress(OSError):
            self._handler.close()


def feed_watchdog() -> None:
    """Tell systemd, if it started us, that the supervisor itself has not hung."""
    if path := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notifier:
            address = "\0" + path[1:] if path.startswith("@") else path
            notifier.sendto(b"WATCHDOG=1", socket.MSG_DONTWAIT, address)


class BedPlan(Struct, frozen=True):
    live: Plan
    name: str | None = None  # None takes the first free number
    patient: str = ""
    recording: Recording | None = None  # it ends with this patient's stay
    listen: str | None = None  # HOST:PORT; None opens no port


class Supervisor:
    """It is used in the same way as `LiveRun`."""

    address: Address

    def __init__(self, plan: BedPlan) -> None:
        self._plan = plan
        self._run: SupervisedChild | None = None
        self._client: Client | None = None
        self._gateway: RestartingChild | None = None
        self._began_s: float | None = None  # when watching first began
        self._warm_s: float | None = None  # of the present run
        self._again_s = self._fed_s = self._noted_s = 0.0
        self.may_sleep = False  # set by the caller if it cannot keep the computer awake
        self._stopped_s = self._blind_s = inf
        self._ended, self._stuck_s = True, STUCK_S
        self._changed = False  # to a new patient, during this command
        self._recording = plan.recording

    def __enter__(self) -> "Supervisor":
        plan = self._plan
        if plan.listen is not None:
            endpoint(plan.listen)
        with ExitStack() as stack:
            self._place = BedFolder(plan.name)
            stack.callback(self._place.close)
            self.name = self._place.name
            self._socket_name = bed_address_name(self.name)
            self.log = ServiceLog(self._socket_name)
            stack.callback(self.log.close)
            stack.callback(self._shut_down)
            self._stay = self._place.stay(plan.live.source, plan.patient)
            stack.callback(self._undo_failed_start)
            # A camera that this stay was using may be off just now. Any other must be there.
            self._awaited = self._place.resumed and self._place.same_source
            if self._recording and may_record(self._recording, self._stay, self._place.resumed):
                self._recording = replace(self._recording, patient=self._stay.patient)
            else:
                self._recording = None
            self.log.write("started")
            while self._client is None:
                self.poll(0.02)
            while self._gateway and workers.LISTENING not in self._gateway.messages():
                self._feed_watchdog()
                time.sleep(0.02)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def poll(self, wait_s: float) -> Summary | None:
        """The summary once the watch has ended. Raises only what starting again cannot mend."""
        self._feed_watchdog()
        if self._run is None and time.monotonic() >= self._again_s:
            self._launch()
        if self._run is None:
            time.sleep(wait_s)
        else:
            self._run.pipe.poll(wait_s)
            if summary := self._follow(self._run):
                return summary
        self._keep_noted()
        if self._gateway and self._began_s is not None:
            try:
                self._gateway.messages()
            except HemifaceError:
                self.log.write("the gateway cannot listen; trying again")
                self._gateway.stop()
        return None

    def stop(self, ended: bool = True) -> None:
        """With `ended` off, the same command carries on from here the next time it is given."""
        if self._stopped_s == inf:
            self._stopped_s, self._ended = time.monotonic(), ended
            if self._run:
                self._run.send(workers.STOP)

    def _launch(self) -> None:
        if self._place.has_left(self._stay):
            self._begin_next(orders.NewPatient())  # the last run died before it could say so
        plan, stay = self._plan.live, self._stay
        if stay.camera:
            mirrors = load_preferences().mirrors.get(stay.camera.identity)
        else:
            mirrors = stream_mirrors(self.name, plan.source) if "://" in plan.source else False
        named = self._plan.patient
        waits = self._place.doubted and patient_folder(named) != patient_folder(stay.patient)
        setup = Setup(
            *(self.name, self._place.path(stay), stay.patient),
            source=stay.camera.identity if stay.camera else stay.source,
            sides_checked=plan.mirrored or mirrors is not None,
            doubted=self._place.doubted and self._began_s is None,
            next_patient=named * (waits and not self._changed),
        )
        plan = replace(
            plan,
            name=self._socket_name,
            reconnect=True,
            modes=(partial(LiveBedMode, setup), *plan.modes),
            camera=stay.camera,
            mirrored=plan.mirrored or bool(mirrors),
            awaited=self._awaited,
        )
        if not stay.first:
            plan = replace(plan, settings=Settings(stay.affected))
        if self._recording:
            recorder = partial(record_or_warn, replace(self._recording, resume=True))
            plan = replace(plan, modes=(recorder, *plan.modes))
        if self._began_s is not None:
            plan = replace(plan, resume_s=time.monotonic() - self._began_s)
        self._run = SupervisedChild("hemiface.bedside.mode.workers:capture", plan, hung_s=HUNG_S)
        if self._stopped_s < inf:
            self._run.send(workers.STOP)

    def _follow(self, run: SupervisedChild) -> Summary | None:
        try:
            for message in run.messages():
                if isinstance(message, Summary):
                    return self._finished(message)
                run.remember_descendants()
                if isinstance(message, Address):
                    self._connect(message)
                else:
                    self._warm_s = time.monotonic()
                    self._began_s = self._began_s or self._warm_s
            trouble = self._trouble(run)
        except EOFError:
            trouble = "the capture process died or hung"
        except CrashError:
            trouble = "the analysis process died"
        except HemifaceError:
            if self._began_s is None or not is_live(self._plan.live.source):
                raise
            trouble = "the run failed"
        if trouble:
            if self._began_s is None or time.monotonic() > self._stopped_s + FINISH_S:
                raise CrashError(f"The watch ended because {trouble}: start it again.")
            self.log.write(f"{trouble}; restarting")
            self._end_run()
        return None

    def _trouble(self, run: SupervisedChild) -> str:
        now_s = time.monotonic()
        if self._client is None or self._warm_s is None:
            return "the analysis did not start" if now_s - run.started_s > STARTING_S else ""
        self._client.poll()
        closing = self._client.heartbeat.state == "ended" or self._stopped_s < inf
        if min(self._client.silent_s, now_s - self._warm_s) > (FINISH_S if closing else HUNG_S):
            return "the analysis process hung"
        state = self._client.mode(orders.MODE, BedState)
        blind = state is not None and state.fault in NO_PICTURE
        if blind != (self._blind_s < inf):
            self.log.write("no new pictures" if blind else "pictures again")
            self._blind_s = now_s if blind else inf
            self._stuck_s = STUCK_S
        stuck = now_s - max(self._blind_s, self._warm_s) > self._stuck_s
        if stuck and is_live(self._plan.live.source):
            self._stuck_s *= 2  # one that is simply unplugged must not fill the log
            return "the camera is stuck"
        return ""

    def _connect(self, address: Address) -> None:
        self.address = address
        if self._client:
            self._client.move(address)
            return
        self._client = Client(address, samples=False)
        if self._plan.listen is not None:
            on_restart = partial(self.log.write, "the gateway died or hung; restarting")
            self._gateway = RestartingChild(self._start_gateway, on_restart)

    def _start_gateway(self) -> SupervisedChild:
        target = "hemiface.bedside.mode.workers:gateway"
        return SupervisedChild(target, self.address, self._plan.listen, hung_s=HUNG_S)

    def _finished(self, summary: Summary) -> Summary | None:
        self._end_run()
        if order := summary.modes[orders.MODE].next:
            self._begin_next(order)
            if self._stopped_s == inf:
                self.log.write("starting afresh")
                return None
        self._place.note(replace(self._stay, ended=self._ended))
        return summary

    def _begin_next(self, order: orders.NewPatient) -> None:
        code = " ".join(printable(order.code).split())
        self._stay = self._place.next_stay(self._stay, code, order.affected)
        self._recording, self._changed = None, True

    def _keep_noted(self) -> None:
        """Writes the stay's file again, since the disk may have been full or the file deleted."""
        if time.monotonic() - self._noted_s > _NOTE_S:
            self._noted_s = time.monotonic()
            if read_stay(self._place.folder) != self._stay and not self._place.has_left(self._stay):
                self._place.note(self._stay)

    def _undo_failed_start(self) -> None:
        if self._client is None:
            self._place.undo(self._stay)

    def _end_run(self) -> None:
        if self._run:
            self._again_s = self._run.started_s + _RETRY_S
            self._run.stop()
        self._run = self._warm_s = None

    def _feed_watchdog(self) -> None:
        if time.monotonic() - self._fed_s > HEARTBEAT_S:
            self._fed_s = time.monotonic()
            feed_watchdog()
            if self._client and self._warm_s is not None:
                self._client.command(orders.MODE, orders.Supervised(self.may_sleep))

    def _shut_down(self) -> None:
        self._end_run()
        if self._gateway:
            self._gateway.stop()
        if self._client:
            self._client.close()
        withdraw(self._socket_name)
        self.log.write("stopped")
