"""Network cameras on loopback ports, whose pictures tell their own numbers."""

import re
import socket
import struct
import threading
import time
from contextlib import suppress
from fractions import Fraction

import av
import cv2

from tests.store.made import numbered

FPS = 30


class _Camera:
    """`taken_at[n]` is when picture n was taken, by the wall clock. It serves one viewer."""

    def __init__(self, scheme):
        self.taken_at, self.visits = [], 0
        self._open, self._back_s = True, 0.0
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.settimeout(0.05)
        self.url = f"{scheme}://127.0.0.1:{self._listener.getsockname()[1]}/live"
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()

    def cut(self, for_s):
        self._back_s = time.monotonic() + for_s

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._open = False
        self._thread.join()
        self._listener.close()

    @property
    def _up(self):
        return self._open and time.monotonic() >= self._back_s

    def _accept(self):
        while self._open:
            with suppress(OSError), self._listener.accept()[0] as viewer:
                viewer.settimeout(30)
                viewer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                if self._up:
                    self.visits += 1
                    self._serve(viewer)

    def _pictures(self):
        while self._up:
            self.taken_at.append(time.time())
            yield numbered(len(self.taken_at) - 1), self.taken_at[-1]
            time.sleep(1 / FPS)


class JpegCamera(_Camera):
    """Motion JPEG over HTTP, which has no stamps."""

    def __init__(self):
        super().__init__("http")

    def _serve(self, viewer):
        viewer.recv(4096)
        viewer.sendall(
            b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace;boundary=frame\r\n\r\n"
        )
        for picture, _ in self._pictures():
            jpeg = cv2.imencode(".jpg", picture)[1].tobytes()
            header = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n"
            viewer.sendall(header % len(jpeg) + jpeg + b"\r\n")


class RtspCamera(_Camera):
    """H.264 over RTP. Each picture is stamped when it is taken."""

    def __init__(self, title=b"camera", udp_only=False):
        self._title, self._udp_only = title, udp_only
        super().__init__("rtsp")

    def _serve(self, viewer):
        port = None
        while request := viewer.recv(4096).decode():
            status, headers, body = "200 OK", "Session: 1\r\n", b""
            if request.startswith("DESCRIBE"):
                body = (
                    b"v=0\r\ns=%s\r\nc=IN IP4 127.0.0.1\r\nm=video 0 RTP/AVP 96\r\n" % self._title
                )
                body += b"a=rtpmap:96 H264/90000\r\na=control:video\r\n"
            elif request.startswith("SETUP"):
                transport = re.search("Transport: (.*)\r", request)[1]
                headers += f"Transport: {transport}\r\n"
                if found := re.search(r"client_port=(\d+)", transport):
                    port = int(found[1])
                elif self._udp_only:
                    status, headers = "461 Unsupported Transport", ""
            number = re.search(r"CSeq: (\d+)", request)[1]
            reply = f"RTSP/1.0 {status}\r\nCSeq: {number}\r\n{headers}Content-Length: {len(body)}"
            viewer.sendall(reply.encode() + b"\r\n\r\n" + body)
            if request.startswith("PLAY"):
                return self._play(viewer, port)
        return None

    def _play(self, viewer, port):
        codec = av.CodecContext.create("libx264", "w")
        codec.width, codec.height, codec.pix_fmt = 64, 48, "yuv420p"
        codec.time_base, codec.thread_count = Fraction(1, FPS), 1
        codec.options = {"preset": "ultrafast", "tune": "zerolatency", "g": "1"}
        sent = 0
        with socket.socket(type=socket.SOCK_DGRAM) as datagrams:
            for picture, taken_at in self._pictures():
                (packet,) = codec.encode(av.VideoFrame.from_ndarray(picture, "bgr24"))
                units = re.split(b"\0?\0\0\1", bytes(packet))[1:]
                for unit in units:
                    kind, stamp = 96 | 128 * (unit is units[-1]), int(taken_at * 90_000) % 2**32
                    rtp = struct.pack(">BBHII", 128, kind, sent % 2**16, stamp, 1) + unit
                    sent += 1
                    if port:
                        datagrams.sendto(rtp, ("127.0.0.1", port))
                    else:
                        viewer.sendall(struct.pack(">cBH", b"$", 0, len(rtp)) + rtp)
