"""A live run over Lab Streaming Layer: measures and events out, and other programs' markers in."""

import hashlib
import logging
import platform
import socket
import threading
import time
from collections import deque
from contextlib import suppress

import msgspec
import pylsl
from msgspec.structs import asdict

from hemiface import __version__
from hemiface.bus.messages import LONGEST_NAME, LONGEST_TEXT, Mark, plain
from hemiface.face.analysis.result import Result
from hemiface.face.columns import FRAME_COLUMNS, WORDS, frame_row
from hemiface.face.event import Event
from hemiface.live.capture.clock import ahead_s, steady_s
from hemiface.live.capture.devices import is_live, public_source
from hemiface.live.capture.frame import Frame
from hemiface.live.lsl.settings import load_lsl
from hemiface.live.plan import Plan

_HERE = "127.0.0.1"
_QUERY = b"LSL:shortinfo"
_WAKE_S = 0.2
VERSION = 2
MEASURES, EVENTS, DETAILS = "Hemiface", "Hemiface events", "Hemiface details"  # the streams' names
CAUTION = "Not clinically validated. Not made to drive a device that acts on a patient."
CHANNELS = {name: each for name, each in FRAME_COLUMNS.items() if name not in ("source", *WORDS)}
_PLACES = [list(FRAME_COLUMNS).index(name) for name in CHANNELS]
_UNITS = {"mm": "millimeters", "mm2": "square-millimeters", "deg": "degrees", "s": "seconds"}
_UNITS[""] = "dimensionless"
_OURS = "hemiface-"  # the prefix of our source ids
_FOUND_S = 3.0  # a waiting inlet asks about once a second, and then has to connect
_FAREWELL_S = 0.3  # for the last samples to leave
_LISTEN_S, _ANSWER_S = 0.02, 2.0
_MOST_MARKERS = 1000  # that wait to be stored
_log = logging.getLogger(__name__)


class QueryRelay:
    """A listener on the shared port, which passes each query on to the streams' own ports."""

    def __init__(self, shared_port: int, own_ports: range) -> None:
        self._ports = [port for port in own_ports if port != shared_port]
        self._closing = threading.Event()
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._socket.settimeout(_WAKE_S)
        self._thread = threading.Thread(target=self._relay, name="lsl queries", daemon=True)
        with suppress(OSError):  # on macOS, another run has the port, and relays for both
            self._socket.bind((_HERE, shared_port))
            self._thread.start()

    def close(self) -> None:
        self._closing.set()
        if self._thread.is_alive():
            self._thread.join()
        self._socket.close()

    def _relay(self) -> None:
        while not self._closing.is_set():
            # Besides the timeout, Windows reports here each port on which nothing listened.
            with suppress(OSError):
                if (query := self._socket.recv(1 << 16)).startswith(_QUERY):
                    for port in self._ports:
                        self._socket.sendto(query, (_HERE, port))


class LslBridge:
    """A run's LSL streams. They name no patient, bed or file, and sending never waits."""

    def __init__(self, plan: Plan) -> None:
        settings = load_lsl()
        source_id = _source_id(plan)
        self._measures = pylsl.StreamOutlet(_measures_info(source_id))
        self._events = _text_outlet(EVENTS, "Markers", "name", f"{source_id}-events")
        self._details = _text_outlet(DETAILS, "FaceEvents", "details", f"{source_id}-details")
        self._relay = QueryRelay(settings.shared_port, settings.own_ports)
        self._encode = msgspec.json.Encoder(enc_hook=plain).encode
        self._marks: deque[Mark] = deque()
        self._closing = threading.Event()
        self._listener = threading.Thread(target=self._listen, name="markers", daemon=True)
        self._listener.start()
        self._opened_s = steady_s()

    def wait_for_inlets(self) -> None:
        """Before the first frame, since an inlet gets nothing from before it joined."""
        for outlet in (self._measures, self._events, self._details):
            outlet.wait_for_consumers(max(0.0, self._opened_s + _FOUND_S - steady_s()))

    def frame(self, frame: Frame, result: Result) -> None:
        for onset in result.onsets:
            name = f"onset/{onset.label}/{onset.side}"
            self._mark(name, {**asdict(onset), "frame": frame.seq}, frame.steady_s)
        row = frame_row("", frame.seq, result, frame.captured_at)
        self._measures.push_sample([row[at] for at in _PLACES], _on_its_clock(frame.steady_s))

    def event(self, event: Event, new: bool, zero_s: float) -> None:
        """`zero_s` is when the source's clock read zero, by `steady_s`."""
        name = "/".join(filter(None, (event.kind, event.label, event.side)))
        if new:
            self._mark(f"start/{name}", asdict(event), zero_s + event.onset_s)
        if event.ended:
            self._mark(f"end/{name}", asdict(event), zero_s + event.onset_s + event.duration_s)

    def take_mark(self) -> Mark | None:
        return self._marks.popleft() if self._marks else None

    def close(self) -> None:
        self._closing.set()
        if any(each.have_consumers() for each in (self._measures, self._events, self._details)):
            time.sleep(_FAREWELL_S)
        self._listener.join(_ANSWER_S)
        self._relay.close()
        del self._measures, self._events, self._details

    def _mark(self, name: str, fields: dict[str, object], moment_s: float) -> None:
        details = self._encode({"name": name, **fields, "delay_s": steady_s() - moment_s})
        stamp = _on_its_clock(moment_s)
        self._events.push_sample([name], stamp)
        self._details.push_sample([details.decode()], stamp)

    def _listen(self) -> None:
        resolver = pylsl.ContinuousResolver("type", "Markers")
        inlets: dict[str, tuple[str, pylsl.StreamInlet]] = {}
        warned = False
        while not self._closing.wait(_LISTEN_S):
            for info in resolver.results():
                if info.uid() not in inlets and not info.source_id().startswith(_OURS):
                    with suppress(RuntimeError, UnicodeError):
                        inlets[info.uid()] = info.name(), _opened(info)
            for uid, (name, inlet) in list(inlets.items()):
                try:
                    samples, stamps = inlet.pull_chunk(max_samples=64)
                except UnicodeError:
                    continue
                except RuntimeError:  # its program has ended
                    del inlets[uid]
                    continue
                for sample, stamp in zip(samples, stamps, strict=True):
                    if len(self._marks) < _MOST_MARKERS:
                        self._marks.append(_as_mark(name, sample, stamp))
                    elif not warned:
                        warned = True
                        _log.warning("Markers come faster than they can be stored: some are lost.")


def _opened(info: pylsl.StreamInfo) -> pylsl.StreamInlet:
    inlet = pylsl.StreamInlet(info, recover=False, processing_flags=pylsl.proc_clocksync)
    inlet.open_stream(_ANSWER_S)
    inlet.time_correction(_ANSWER_S)  # Done now, or the first marker would have to wait for it.
    return inlet


def _as_mark(stream: str, sample: list[object], stamp: float) -> Mark:
    label, *rest = (f"{value:.15g}" if isinstance(value, float) else str(value) for value in sample)
    if not 0 < len(label) <= LONGEST_NAME:
        label, rest = "Marker", [label, *rest]
    moment_s = stamp - ahead_s(pylsl.local_clock)
    rater = f"LSL {stream}"[:LONGEST_NAME]
    return Mark(label, moment_s, text="\n".join(rest)[:LONGEST_TEXT], rater=rater)


def _on_its_clock(moment_s: float) -> float:
    """Measured each time, since LSL's clock may stop while the computer sleeps."""
    return moment_s + ahead_s(pylsl.local_clock)


def _source_id(plan: Plan) -> str:
    """The same from run to run, so that an inlet takes up a restarted one. A file's name may be a
    patient's, and could be guessed from its digest."""
    source = public_source(plan.source) if is_live(plan.source) else "video"
    digest = hashlib.sha256(repr((platform.node(), plan.name or source)).encode()).hexdigest()
    return _OURS + digest[:12]


def _measures_info(source_id: str) -> pylsl.StreamInfo:
    # With a nominal rate, readers would space the samples evenly, across skipped frames too.
    info = pylsl.StreamInfo(
        MEASURES, "FaceMeasures", len(CHANNELS), pylsl.IRREGULAR_RATE, "double64", source_id
    )
    channels = _described(info).append_child("channels")
    for name, (unit, description, side) in CHANNELS.items():
        channel = channels.append_child("channel")
        fields = {"label": name, "unit": _UNITS[unit], "type": "misc", "side": side or "none"}
        for field, value in {**fields, "description": description}.items():
            channel.append_child_value(field, value)
    return info


def _text_outlet(name: str, kind: str, label: str, source_id: str) -> pylsl.StreamOutlet:
    """One channel, since EEGLAB and MNELAB read a marker stream's channels as one run."""
    info = pylsl.StreamInfo(name, kind, 1, pylsl.IRREGULAR_RATE, "string", source_id)
    channel = _described(info).append_child("channels").append_child("channel")
    channel.append_child_value("label", label)
    return pylsl.StreamOutlet(info)


def _described(info: pylsl.StreamInfo) -> "pylsl.info.XMLElement":
    description = info.desc()
    acquisition = description.append_child("acquisition")
    acquisition.append_child_value("manufacturer", "Hemiface")
    acquisition.append_child_value("version", __version__)
    description.append_child_value("format_version", str(VERSION))
    description.append_child_value("caution", CAUTION)
    return description
