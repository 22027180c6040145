"""A station's end of the network: a Client for a bed on another machine."""

import time
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from math import inf

import numpy as np
import zmq
from msgspec.msgpack import Decoder, decode, encode
from PIL import Image

from hemiface.bedside.logic import orders
from hemiface.bedside.logic.state import BedState
from hemiface.bedside.network.pairing import Pairing, endpoint
from hemiface.bus.address import Address, new_socket
from hemiface.bus.client import Client
from hemiface.bus.messages import BedSnapshot, Preview, Reply, Sample, StationRequest
from hemiface.bus.server import waiting
from hemiface.tracking.face import Picture

ANSWER_BYTES = 1 << 22
_ASK_S, _ASK_FOR_PICTURE_S = 0.25, 0.07
# A connection that is silent for this long is made again, since TCP takes minutes to recover from a
# long cut.
_REDIAL_S = 1.5
_MOST_PIXELS = 1 << 21
_ANSWER = Decoder(BedSnapshot | Reply)


class RemoteClient(Client):
    def __init__(self, place: str, pairing: Pairing, pictures: bool = False) -> None:
        self._pairing, self._endpoint = pairing, endpoint(place)
        self._ask: StationRequest | None = None
        self._asked_s = -inf
        self._picture: tuple[Preview, Picture] | None = None
        self._samples: list[Sample] = []
        super().__init__(
            Address(place, 0, self._endpoint, self._endpoint, self._endpoint), pictures
        )

    def _open(self, samples: bool) -> None:
        self._data = self._commands = self._pictures = new_socket(
            zmq.Context.instance(),
            zmq.DEALER,
            curve_publickey=self._pairing.keys.public.encode(),
            curve_secretkey=self._pairing.keys.secret.encode(),
            curve_serverkey=self._pairing.machine_key.encode(),
            maxmsgsize=ANSWER_BYTES,
            sndhwm=0,
            rcvhwm=8,
            ipv6="[" in self._endpoint,
        )
        self._data.connect(self._endpoint)

    def find_again(self) -> None:
        """Its address never changes."""

    def want_pictures(self, pictures: bool) -> None:
        self._looking = pictures

    def command(
        self, mode: str, body: object, on_reply: Callable[[Reply], None] | None = None
    ) -> None:
        """Unlike a local command, it fails if the link does: it must not arrive an hour late."""
        try:
            super().command(mode, body, on_reply)
        except zmq.Again:
            self._redial()

    def poll(self, wait_s: float = 0.0) -> list[Sample]:
        self._exchange(wait_s)
        samples, self._samples = self._samples, []
        return samples

    def take_picture(self) -> tuple[Preview, Picture] | None:
        self._exchange(0.0)
        picture, self._picture = self._picture, None
        return picture

    def _exchange(self, wait_s: float) -> None:
        if wait_s:
            self._data.poll(round(wait_s * 1000))
        for parts in waiting(self._data):
            with suppress(ValueError, RecursionError, OSError, Image.DecompressionBombError):
                answer = _ANSWER.decode(parts[0])
                if isinstance(answer, Reply):
                    self._replied(answer)
                elif self._ask and answer.id == self._ask.id:
                    self._take(answer)
        waited_s = time.monotonic() - self._asked_s
        if self._ask and waited_s > _REDIAL_S:
            self._redial()
        if self._ask is None and waited_s > (_ASK_FOR_PICTURE_S if self._looking else _ASK_S):
            self._ask, self._asked_s = (
                StationRequest(next(self._ids), self._looking),
                time.monotonic(),
            )
            with suppress(zmq.Again):
                self._data.send(encode(self._ask), zmq.NOBLOCK)

    def _take(self, glance: BedSnapshot) -> None:
        # Decoded now, so that a bad message is refused here and not in the middle of drawing.
        decode(glance.bed, type=BedState | None)
        self._ask = None
        # The age counts from the request, so that a reply which was slow to arrive never seems
        # fresh.
        self._heard_s = self._asked_s - glance.silent_s
        self.heartbeat = glance.heartbeat
        self._modes[orders.MODE.encode()] = glance.bed
        if glance.sample:
            self.sample, self._sample_s = glance.sample, self._asked_s
            self._samples.append(glance.sample)
        if glance.preview:
            with Image.open(BytesIO(glance.jpeg), formats=["JPEG"]) as image:
                if image.width * image.height <= _MOST_PIXELS:
                    pixels = np.asarray(image.convert("RGB"))[..., ::-1]
                    self._picture = glance.preview, np.ascontiguousarray(pixels)

    def _redial(self) -> None:
        with suppress(zmq.ZMQError):  # ZeroMQ has already given up on a refused connection
            self._data.disconnect(self._endpoint)
        self._data.connect(self._endpoint)
        self._ask = None
        for command_id in list(self._callbacks):
            self._replied(Reply(command_id, "The bed did not answer: check it, and try again."))
