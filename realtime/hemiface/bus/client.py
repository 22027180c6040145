"""A viewer's end of the private bus: the monitor's present state, and commands to it."""

import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from math import inf
from typing import TypeVar

import msgspec
import numpy as np
import zmq
from msgspec.msgpack import Decoder, decode, encode

from hemiface.bus import messages
from hemiface.bus.address import Address, new_socket, running
from hemiface.bus.messages import Command, Heartbeat, Preview, Reply, Sample
from hemiface.bus.server import waiting
from hemiface.face.analysis.result import Result
from hemiface.face.event import Event
from hemiface.tracking.face import Picture

State = TypeVar("State")
LOST_S = 4 * messages.HEARTBEAT_S
_SAMPLE = Decoder(Sample)


class Client:
    """A viewer of one monitor, for one thread. No call blocks unless it is given a time to wait."""

    def __init__(self, address: Address, pictures: bool = False, samples: bool = True) -> None:
        """Without `samples`, it receives only the heartbeat and the modes' states until
        `want_pictures`."""
        self.address = address
        self.heartbeat = Heartbeat("starting")
        self.sample: Sample | None = None
        self.flags: tuple[Event, ...] = ()
        self._modes: dict[bytes, bytes] = {}
        self._sample_s, self._heard_s = -inf, time.monotonic()
        self._ids = count()
        self._callbacks: dict[int, Callable[[Reply], None] | None] = {}
        self._looking, self._sought_s = False, -inf
        self._open(samples)
        self.want_pictures(pictures)

    def _open(self, samples: bool) -> None:
        address = self.address
        self._data = self._connect(address.data, zmq.SUB)
        for topic in (b"",) if samples else (messages.HEARTBEAT, messages.MODE):
            self._data.subscribe(topic)
        self._commands = self._connect(address.commands, zmq.DEALER, sndhwm=0, linger=500)
        self._pictures = self._connect(address.pictures, zmq.SUB, rcvhwm=2)

    def move(self, address: Address) -> None:
        """Follow a monitor that has been restarted. Where sockets are ports, it has new ones."""
        old, self.address = self.address, address
        moves = (
            (self._data, old.data, address.data),
            (self._commands, old.commands, address.commands),
            (self._pictures, old.pictures, address.pictures),
        )
        for socket, before, now in moves:
            if (before, old.key) != (now, address.key):
                with suppress(zmq.ZMQError):
                    socket.disconnect(before)
                self._dial(socket, now)

    def want_pictures(self, pictures: bool) -> None:
        """Start or stop taking pictures, and the samples that go with them."""
        if pictures != self._looking:
            self._looking = pictures
            option = zmq.SUBSCRIBE if pictures else zmq.UNSUBSCRIBE
            self._pictures.setsockopt(option, b"")
            self._data.setsockopt(option, messages.SAMPLE)

    def _connect(self, endpoint: str, kind: int, **options: int | bytes) -> zmq.Socket:
        socket = new_socket(zmq.Context.instance(), kind, **options)
        self._dial(socket, endpoint)
        return socket

    def _dial(self, socket: zmq.Socket, endpoint: str) -> None:
        if self.address.key:
            socket.curve_publickey, socket.curve_secretkey = zmq.curve_keypair()
            socket.curve_serverkey = self.address.key.encode()
        socket.connect(endpoint)

    def find_again(self) -> None:
        """Reconnects to a bed, which keeps its name through a restart. It does nothing unless the
        bed is lost."""
        if self.lost and time.monotonic() - self._sought_s > messages.HEARTBEAT_S:
            self._sought_s = time.monotonic()
            for address in running():
                if address.name == self.address.name:
                    self.move(address)

    @property
    def result(self) -> Result | None:
        """The newest result, or None when that is too old to show."""
        fresh = time.monotonic() - self._sample_s < messages.STALE_S
        live = fresh and self.heartbeat.state != "ended"
        return self.sample.result if self.sample and live else None

    @property
    def lost(self) -> bool:
        """Whether the monitor itself has fallen silent."""
        return self.silent_s > LOST_S

    @property
    def silent_s(self) -> float:
        return time.monotonic() - self._heard_s

    @property
    def picture_descriptor(self) -> int:
        """Becomes readable when `take_picture` should be called."""
        return int(self._pictures.getsockopt(zmq.FD))

    def mode(self, name: str, kind: type[State]) -> State | None:
        """The present state of one of the monitor's modes."""
        body = self._modes.get(name.encode())
        return None if body is None else decode(body, type=kind | None)

    def command(
        self, mode: str, body: object, on_reply: Callable[[Reply], None] | None = None
    ) -> None:
        """Queued, in order, and never dropped. `poll` calls `on_reply` once it has been done."""
        command = Command(next(self._ids), mode, encode(body))
        self._callbacks[command.id] = on_reply
        self._commands.send(encode(command), zmq.NOBLOCK)

    def poll(self, wait_s: float = 0.0) -> list[Sample]:
        """Take in what has arrived, and return the new samples."""
        if wait_s:
            self._data.poll(round(wait_s * 1000))
        samples = []
        for topic, *parts in waiting(self._data):
            self._heard_s = time.monotonic()
            with suppress(msgspec.DecodeError, IndexError):
                if topic == messages.SAMPLE:
                    samples.append(_SAMPLE.decode(parts[0]))
                elif topic == messages.HEARTBEAT:
                    self.heartbeat = decode(parts[0], type=Heartbeat)
                elif topic == messages.FLAGS:
                    self.flags = decode(parts[0], type=tuple[Event, ...])
                elif topic.startswith(messages.MODE):
                    self._modes[topic.removeprefix(messages.MODE)] = parts[0]
        if samples:
            self.sample, self._sample_s = samples[-1], self._heard_s
        for (body,) in waiting(self._commands):
            self._replied(decode(body, type=Reply))
        return samples

    def _replied(self, reply: Reply) -> None:
        if callback := self._callbacks.pop(reply.id, None):
            callback(reply)

    def take_picture(self) -> tuple[Preview, Picture] | None:
        """The newest preview, if there is one since the last call."""
        if not (arrived := list(waiting(self._pictures))):
            return None
        header, pixels = arrived[-1]
        preview = decode(header, type=Preview)
        width, height = preview.size_px
        return preview, np.frombuffer(pixels, np.uint8).reshape(height, width, 3)

    def close(self) -> None:
        for socket in (self._data, self._commands, self._pictures):
            socket.close()
