"""Video files and streams, with their true times, turned as a player would turn them."""

import ssl
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from hemiface.errors import HemifaceError
from hemiface.files import check_file, printable
from hemiface.live.capture.clock import ArrivalClock, steady_s
from hemiface.live.capture.limits import VIDEO_BYTES, VIDEO_HOURS, VIDEO_PIXELS
from hemiface.live.capture.planes import planes_of
from hemiface.live.capture.timing import LOOK_AHEAD, timed
from hemiface.tracking.face import Picture
from hemiface.tracking.planes import View

# No playlists: a file must not make us open other files or the network.
_FILE_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": "mov,matroska,avi,mpeg,mpegts,mpegvideo,asf,flv,ogg,gif,mxf,yuv4mpegpipe",
}
# RTSP goes over TCP, which loses nothing, unless the camera offers only UDP.
_STREAM_OPTIONS = {"rtsp_flags": "prefer_tcp", "analyzeduration": "500000", "tls_verify": "1"}
STREAM_TIMEOUT_S = (8.0, 5.0)  # to open, and between packets
# A sound track may outlast the pictures by this much in a whole file.
_SHORTFALL_S = 0.5
_HELD_PIXELS = 100_000_000  # in the frames that wait for their stamps to be judged
# What a stream sent before we began to read is old. We have caught up once we have had to wait for
# the first of these times in all, or after the second if we never have to wait.
_WAITED_S, _CATCH_UP_S = 0.1, 2.0
_LONGEST_HELD_S = 0.1  # a stream may state a rate far below its own
_CAPTURE_RATE = "com.android.capture.fps"
_HIGH_SPEED_FPS = 100


class _Decoded(NamedTuple):
    frame: av.VideoFrame
    pixel_aspect: float


def public_url(url: str) -> str:
    """The scheme and host alone: cameras take passwords in the user part, path and query."""
    scheme, _, rest = url.partition("://")
    try:
        return f"{scheme}://{urlsplit('//' + rest.rpartition('@')[2]).hostname or ''}"
    except ValueError:
        return f"{scheme}://"


def open_file(path: Path) -> InputContainer:
    return av.open(f"file:{path.absolute()}", options=_FILE_OPTIONS, metadata_errors="replace")


class Video:
    """Iterating gives (picture, seconds from the first picture), then closes the file.

    `notes` are sentences for the user about how it is read.
    """

    def __init__(self, container: InputContainer, name: str, mirrored: bool, remote: bool) -> None:
        self.name = name
        self._container, self._mirrored, self._remote = container, mirrored, remote
        try:
            stream = container.streams.best("video")  # not a cover picture
            if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
                raise HemifaceError(f"{name} holds no pictures that can be read: give a video.")
            self._stream = stream
            self._check_size(stream.width, stream.height)
            self._played_s = (container.duration or 0) / av.time_base
            self._check_length(self._played_s)
        except HemifaceError:
            container.close()
            raise
        self._played_period_s = 1 / float(stream.average_rate or stream.guessed_rate or 30)
        self.notes: tuple[str, ...] = ()
        self._slowed = self._times_slowed()
        self.duration_s = self._played_s / self._slowed
        self.period_s = self._played_period_s / self._slowed
        # The container's value overrules the codec's, until the codec's changes.
        stated, coded = stream.sample_aspect_ratio, stream.codec_context.sample_aspect_ratio
        self._aspects = {coded: float(stated or 1)}
        self._matrix = 1, 0, 0, 1
        # Up to 1080p one thread keeps up, for less work in all; the other cores analyse.
        self.decode_on(0 if stream.width * stream.height > 1920 * 1088 else 1)
        self._reformatter = VideoReformatter()
        self.recorded = not remote or self.duration_s > 0  # as against arriving live
        self.origin_s = -inf  # when a live stream's first picture was captured, by `steady_s`
        self._waited_s = 0.0
        self._whole = False
        # Motion JPEG carries no times, and FFmpeg makes up 25 a second whatever the camera sends.
        self._unstamped = remote and container.format.name in ("mpjpeg", "mjpeg", "jpeg_pipe")

    @classmethod
    def from_file(cls, path: Path, mirrored: bool = False) -> "Video":
        check_file(path, VIDEO_BYTES)
        try:
            container = open_file(path)
        except av.FFmpegError:
            from hemiface.live.capture.photo import is_photo  # slow to load, and needed only here

            if is_photo(path):
                raise HemifaceError(
                    f"{printable(path)} is a photo: give it to `hemiface analyze`."
                ) from None
            raise HemifaceError(
                f"{printable(path)} is cut off, or is not a video or photo that can be read: "
                "copy it again, or save it as MP4 or JPEG."
            ) from None
        return cls(container, printable(path), mirrored, remote=False)

    @classmethod
    def from_url(cls, url: str, mirrored: bool = False) -> "Video":
        options = dict(_STREAM_OPTIONS)
        if trusted := ssl.get_default_verify_paths().cafile:  # SSL_CERT_FILE names another
            options["ca_file"] = trusted
        try:
            container = av.open(
                url, options=options, timeout=STREAM_TIMEOUT_S, metadata_errors="replace"
            )
        except av.FFmpegError as error:
            secure = url.lower().startswith(("https:", "rtsps:", "rtmps:"))
            certificate = ", that this machine trusts its certificate" if secure else ""
            # FFmpeg's own message holds the whole URL.
            raise HemifaceError(
                f"Cannot open the stream at {public_url(url)} ({error.strerror}): "
                f"check its address and password{certificate}, and that the camera is on."
            ) from None
        return cls(container, public_url(url), mirrored, remote=True)

    def decode_on(self, threads: int) -> None:
        """Call before the first picture. With more than one, or 0 for as many as there are cores,
        the next frames are decoded while this one is used. PyAV then says nothing of damage
        inside the last frame for each thread, though a file that is cut off is still named."""
        self._stream.codec_context.thread_count = threads
        self._stream.thread_type = "AUTO"

    def close(self) -> None:
        self._container.close()

    def __iter__(self) -> Iterator[tuple[Picture, float]]:
        return ((self._picture(decoded), t_s) for decoded, t_s in self._frames())

    def views(self) -> Iterator[tuple[View, float]]:
        """As iterating, but with no picture converted if its planes can be read as they are."""
        for decoded, t_s in self._frames():
            if decoded.pixel_aspect == 1 and (planes := planes_of(decoded.frame)):
                self._check_size(*planes.shape[:2])
                turn = self._turn(decoded.frame)
                yield replace(planes, yuv=tuple(_turned(each, *turn) for each in planes.yuv)), t_s
            else:
                yield self._picture(decoded), t_s

    def _frames(self) -> Iterator[tuple[_Decoded, float]]:
        t_s = 0.0
        try:
            for decoded, t_s in self._as_stamped() if self.recorded else self._as_they_arrive():
                if not self._remote:  # a recorder that was cut short states no length
                    self._check_length(t_s)
                yield decoded, t_s
        finally:
            self.close()
        if self._remote and not self._whole:
            raise HemifaceError(
                f"The stream at {self.name} stopped: check the camera and the network."
            )
        if not self._whole:
            raise HemifaceError(
                f"{self.name} is cut off or damaged after {t_s:.1f} s: "
                "copy it again from where it was made."
            )

    def _as_stamped(self) -> Iterator[tuple[_Decoded, float]]:
        pixels = max(1, self._stream.width * self._stream.height)
        look_ahead = min(LOOK_AHEAD, max(4, _HELD_PIXELS // pixels))
        stamped = ((each, each.frame.time) for each in self._decode())
        for decoded, t_s in timed(stamped, self._played_period_s, look_ahead):
            yield decoded, t_s / self._slowed

    def _as_they_arrive(self) -> Iterator[tuple[_Decoded, float]]:
        clock, give_up_s = ArrivalClock(), steady_s() + _CATCH_UP_S
        # In these, FFmpeg knows that a frame has ended only when the next one begins.
        parsed = self._container.format.name in ("rtsp", "mpegts")
        held = parsed and self._stream.codec_context.name in ("h264", "hevc")
        held_s = min(self.period_s, _LONGEST_HELD_S) if held else 0.0
        for decoded in self._decode():
            now_s, stamp_s = steady_s(), None if self._unstamped else decoded.frame.time
            moment_s = clock.captured_s(stamp_s, now_s - held_s)
            if self._waited_s >= _WAITED_S or now_s >= give_up_s:
                self.origin_s = moment_s if self.origin_s == -inf else self.origin_s
                yield decoded, moment_s - self.origin_s

    def _decode(self) -> Iterator[_Decoded]:
        """Every frame that can be decoded. After the last, `_whole` says whether that was all."""
        start_s, end_s, packets, damaged, any_frame = 0.0, -inf, 0, False, False
        codec, transport = self._stream.codec_context, self._container.format.name == "mpegts"
        aspects: dict[int | None, float] = {}  # by stamp, for frames that are still in the decoder
        aspect, stamps = self._aspects[codec.sample_aspect_ratio], list[int | None]()
        with suppress(av.FFmpegError):
            for packet in self._packets():
                if packet.pts is not None and packet.time_base:
                    at_s = float(packet.pts * packet.time_base)
                    length_s = float((packet.duration or 0) * packet.time_base)
                    start_s, end_s = min(start_s, at_s), max(end_s, at_s + length_s)
                if packet.stream.index != self._stream.index:
                    continue
                packets += packet.size > 0
                # Where transport streams were joined, a packet is marked though nothing is lost.
                damaged |= packet.is_corrupt and not transport
                try:
                    frames = self._stream.decode(packet)
                except av.InvalidDataError:
                    damaged = True
                    continue
                # Each further thread puts what the decoder says of itself one packet behind.
                stamps = [*stamps, packet.pts][-1 - codec.delay :]
                coded = codec.sample_aspect_ratio
                aspects[stamps[0]] = self._aspects.get(coded) or float(coded or 1)
                if len(aspects) > 2 * LOOK_AHEAD:
                    del aspects[next(iter(aspects))]
                any_frame |= bool(frames)
                damaged |= transport and any(frame.is_corrupt for frame in frames)
                for frame in frames:
                    yield _Decoded(frame, aspect := aspects.pop(frame.pts, aspect))
            # Edit lists hide frames and dropped frames leave holes, so a file is cut off only if
            # both its count of frames and its length fall short.
            allowed_s = max(_SHORTFALL_S, 2 * self._played_period_s)
            short = end_s - start_s < self._promised_s() - allowed_s
            all_there = 0 < self._stream.frames <= packets
            intact = any_frame and not damaged and (all_there or not short)
            self._whole = self.recorded if self._remote else intact  # a live one has no proper end

    def _packets(self) -> Iterator[av.Packet]:
        asked_s = steady_s()
        for packet in self._container.demux():
            if (waited_s := steady_s() - asked_s) > 0.002:  # reading a backlog takes less
                self._waited_s += waited_s
            yield packet
            asked_s = steady_s()

    def _times_slowed(self) -> float:
        """Android saves slow motion and time-lapse with the stamps at which they are to be played,
        without sound, and with the camera's true rate in a tag. Ordinary videos have that tag
        too, though dim light may have lowered their rate."""
        capture_fps, stream = 0.0, self._stream
        with suppress(KeyError, ValueError):
            capture_fps = float(self._container.metadata[_CAPTURE_RATE])
        slowed = capture_fps * self._played_period_s
        if not 1e-4 < slowed < 1e3 or 0.55 < slowed < 1.8:
            return 1.0
        even = abs(float(stream.base_rate or 0) * self._played_period_s - 1) < 0.05
        filmed = (
            f"{self.name} was filmed at {capture_fps:g} frames a second and plays at "
            f"{1 / self._played_period_s:.3g}"
        )
        if even and not self._container.streams.audio:
            self.notes = (f"{filmed}: its times are those at which it was filmed.",)
            return slowed
        if capture_fps >= _HIGH_SPEED_FPS or slowed < 1:
            self.notes = (
                f"{filmed}, but has been edited or has sound: its times are those at which it "
                "plays, so give the original if its speed is not natural.",
            )
        return 1.0

    def _promised_s(self) -> float:
        """The length that the file states, if that can be trusted. For MPEG streams FFmpeg only
        guesses it from stamps, which may be stray. For a cut-off AVI it shortens the duration to
        fit, but leaves the count of frames."""
        name = self._container.format.name
        counted_s = self._stream.frames * self._played_period_s if name == "avi" else 0.0
        return -inf if name.startswith("mpeg") else max(self._played_s, counted_s)

    def _check_length(self, length_s: float) -> None:
        if length_s > VIDEO_HOURS * 3600:
            raise HemifaceError(f"{self.name} is over {VIDEO_HOURS} hours long: split it.")

    def _check_size(self, width: int, height: int) -> None:
        if width * height > VIDEO_PIXELS:
            raise HemifaceError(f"{self.name} is larger than 8K video: scale it down.")

    def _picture(self, decoded: _Decoded) -> Picture:
        frame = decoded.frame
        width = max(1, round(frame.width * decoded.pixel_aspect))
        self._check_size(width, frame.height)
        try:
            converted = self._reformatter.reformat(frame, width, frame.height, "bgr24", threads=1)
        except av.FFmpegError:
            raise HemifaceError(
                f"{self.name} stores its colours in a rare way that cannot be read, such as YCgCo "
                "or ICtCp: save it again as an ordinary MP4, with BT.709 colours."
            ) from None
        picture: np.ndarray = converted.to_ndarray()
        across, mirror, flip = self._turn(frame)
        if across:
            picture = cv2.transpose(picture)
        if mirror or flip:  # OpenCV does this far faster than a copy of a reversed array.
            picture = cv2.flip(picture, -1 if mirror and flip else int(mirror))
        return np.ascontiguousarray(picture, np.uint8)

    def _turn(self, frame: av.VideoFrame) -> tuple[bool, bool, bool]:
        """Whether to transpose the picture, then to mirror it, and to flip it top to bottom."""
        # The display matrix, unlike the angle made from it, also tells of flips. One that is in
        # the pictures' own stream comes with a single frame, and holds until the next.
        if (matrix := frame.side_data.get("DISPLAYMATRIX")) is not None:
            a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
            self._matrix = a, b, c, d
        a, b, c, d = self._matrix
        if across := abs(b) > abs(a):
            a, d = c, b
        return across, (a < 0) != self._mirrored, d < 0


def _turned(plane: np.ndarray, across: bool, mirror: bool, flip: bool) -> np.ndarray:
    return (plane.T if across else plane)[:: -1 if flip else 1, :: -1 if mirror else 1]
