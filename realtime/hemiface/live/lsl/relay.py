"""Lets recorders with a liblsl before 1.18 find every stream on this machine.

They ask at one shared port, where a datagram reaches only one of the streams (sccn/liblsl#282).
Each stream also answers on a port of its own, and straight to the asker.
"""

import socket
import threading
from contextlib import suppress

_HERE = "127.0.0.1"
_QUERY = b"LSL:shortinfo"
_WAKE_S = 0.2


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
