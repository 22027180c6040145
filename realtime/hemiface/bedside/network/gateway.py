"""A bed's only connection to the network. It uses CURVE, and admits only paired keys.

Stations ask and it answers, so it queues nothing for any of them and none can fall behind.
"""

import time
from contextlib import suppress
from functools import partial
from math import inf

import cv2
import zmq
import zmq.utils.z85
from msgspec.msgpack import Decoder, decode, encode
from msgspec.structs import replace

from hemiface.bedside.logic import orders
from hemiface.bedside.logic.state import BedState
from hemiface.bedside.network.pairing import Keyring, endpoint
from hemiface.bus.address import Address, new_socket
from hemiface.bus.client import Client
from hemiface.bus.messages import STALE_S, BedSnapshot, Command, Preview, Reply, StationRequest
from hemiface.errors import HemifaceError

REQUEST_BYTES = 4096  # an order takes under a hundred
_WATCHED_S = 2.0  # pictures are made for this long after a station last asked for one
_TURN = 200  # requests served before anything else gets its turn
_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 80)
_REQUEST = Decoder(StationRequest | Command)


class Gateway:
    def __init__(self, bed: Address, listen: str, keyring: Keyring) -> None:
        self._listen, self._keyring, self._keys = listen, keyring, keyring.machine_keys()
        self._paired = keyring.stations()
        self._open()
        self._bed = Client(bed, samples=False)
        self._wanted_s = self._picture_s = -inf
        self._picture: tuple[Preview | None, bytes] = (None, b"")

    def _open(self) -> None:
        place = endpoint(self._listen)
        self._context = zmq.Context()
        # The authenticator is bound first, since without one CURVE admits any key.
        self._authenticator = new_socket(self._context, zmq.REP)
        self._authenticator.bind("inproc://zeromq.zap.01")
        self._door = new_socket(
            self._context,
            zmq.ROUTER,
            curve_secretkey=self._keys.secret.encode(),
            curve_server=True,
            zap_domain=b"hemiface",
            maxmsgsize=REQUEST_BYTES,
            sndhwm=8,
            rcvhwm=32,
            handshake_ivl=5000,
            heartbeat_ivl=2000,  # or connections over a cut link would be kept for ever
            heartbeat_timeout=10_000,
            ipv6="[" in place,
        )
        try:
            self._door.bind(place)
        except zmq.ZMQError as error:
            self._context.destroy()
            raise HemifaceError(
                f"Cannot listen on {self._listen} ({zmq.strerror(error.errno or 0)}): give one of "
                "this machine's numeric addresses, and a free port."
            ) from None

    def serve(self, wait_s: float) -> None:
        zmq.select([self._authenticator, self._door], [], [], wait_s)
        before, self._paired = self._paired, self._keyring.stations()
        if before.keys() - self._paired.keys():
            # ZeroMQ cannot drop a single connection, so all are dropped. Stations that are still
            # paired reconnect.
            self._context.destroy()
            self._open()
        self._follow_bed()
        for _ in range(_TURN):
            if self._authenticator.poll(0):
                self._authenticate()
            elif self._door.poll(0):
                self._answer(self._door.recv_multipart(copy=False))
            else:
                break

    def close(self) -> None:
        self._context.destroy()
        self._bed.close()

    def _follow_bed(self) -> None:
        self._bed.want_pictures(time.monotonic() - self._wanted_s < _WATCHED_S)
        self._bed.poll()
        self._bed.find_again()
        if newest := self._bed.take_picture():
            preview, pixels = newest
            self._picture = preview, cv2.imencode(".jpg", pixels, _JPEG)[1].tobytes()
            self._picture_s = time.monotonic()

    def _authenticate(self) -> None:
        version, request, _, _, _, mechanism, *credentials = self._authenticator.recv_multipart()
        key = zmq.utils.z85.encode(credentials[0]) if mechanism == b"CURVE" else b""
        status = b"200" if key.decode() in self._paired else b"400"
        self._authenticator.send_multipart((version, request, status, b"", key, b""))

    def _answer(self, parts: list[zmq.Frame]) -> None:
        sender = parts[0].bytes
        with suppress(ValueError, RecursionError, zmq.ZMQError):
            station = self._paired.get(str(parts[-1].get("User-Id")))
            if station is None:
                return
            request = _REQUEST.decode(parts[-1].bytes)
            if isinstance(request, StationRequest):
                self._door.send_multipart((sender, encode(self._glance(request))))
            else:
                self._pass_on(request, station, sender)

    def _glance(self, ask: StationRequest) -> BedSnapshot:
        bed, now_s = self._bed, time.monotonic()
        state = bed.mode(orders.MODE, BedState)
        glance = BedSnapshot(ask.id, bed.silent_s, bed.heartbeat, encode(state))
        if ask.picture:
            self._wanted_s = now_s
            if now_s - self._picture_s < STALE_S and state and state.paused_until_s is None:
                sample = bed.sample if bed.result else None
                return replace(
                    glance, sample=sample, preview=self._picture[0], jpeg=self._picture[1]
                )
        return glance

    def _pass_on(self, command: Command, station: str, sender: bytes) -> None:
        """Passes on a station's command only if it is a bed's order, so no station can start a
        recording."""
        reply = partial(self._reply, sender, command.id)
        if command.mode != orders.MODE:
            reply(Reply(0, "A station cannot do that: go to the bed's own machine."))
        elif self._bed.lost:
            reply(Reply(0, "The bed is not answering: go to it."))
        else:
            order = decode(command.body, type=orders.Order)
            self._bed.command(orders.MODE, replace(order, by=station), reply)

    def _reply(self, sender: bytes, command_id: int, reply: Reply) -> None:
        self._door.send_multipart((sender, encode(replace(reply, id=command_id))))
