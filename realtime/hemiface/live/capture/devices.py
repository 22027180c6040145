"""The cameras that are plugged in, by name, and with the numbers by which OpenCV opens them."""

import os
import re
import struct
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace

SYSFS, DEV = Path("/sys/class/video4linux"), Path("/dev")

# From linux/videodev2.h: the request, its answer's two sets of flags, and three of the flags.
_QUERYCAP, _ANSWER = 0x80685600, struct.Struct("84xII12x")
_CAPTURE, _CAPTURE_MPLANE, _DEVICE_CAPS = 0x1, 0x1000, 0x80000000


class Device(Struct, frozen=True):
    number: int
    name: str
    identity: str  # the same in any socket, whatever else is plugged in
    source: str  # what a command is given
    socket: str = ""  # where it is plugged in
    twinned: bool = False  # whether another has its identity


def list_cameras() -> list[Device]:
    """Lists them without switching any on. Identical cameras get a number after their name."""
    devices = list(_linux() if sys.platform == "linux" else _elsewhere())
    identities = Counter(device.identity for device in devices)
    found, seen = [], Counter[str]()
    for device in devices:
        seen[device.name] += 1
        name = device.name if seen[device.name] == 1 else f"{device.name} ({seen[device.name]})"
        found.append(replace(device, name=name, twinned=identities[device.identity] > 1))
    return found


def find_again(camera: Device) -> Device | None:
    """That camera under its present number. Identical cameras are told apart only by their USB
    socket."""
    alike = [device for device in list_cameras() if device.identity == camera.identity]
    if not camera.twinned and len(alike) == 1:
        return alike[0]
    return next((device for device in alike if device.socket == camera.socket), None)


def device_of(source: str) -> Device | None:
    """The camera that a command's SOURCE stands for, if it is one."""
    if source.startswith(f"{DEV}/"):
        source = Path(source).resolve().name.removeprefix("video")
    if not (source.isascii() and source.isdigit() and len(source) <= 4):
        return None
    return next((device for device in list_cameras() if device.number == int(source)), None)


def _linux() -> Iterator[Device]:
    # These names outlast a change of number, as when a cable is pulled out and put back.
    lasting = {link.resolve().name: link for link in (DEV / "v4l" / "by-id").glob("*")}
    for number in sorted(int(node.name[5:]) for node in SYSFS.glob("video[0-9]*")):
        node = SYSFS / f"video{number}"
        if not _captures(node):
            continue
        name = _read(node / "name") or f"Camera {number}"
        usb = (node / "device").resolve().parent
        marks = (_read(usb / each) for each in ("idVendor", "idProduct", "serial"))
        identity = " ".join(filter(None, (name, *marks)))
        # The driver gives "product: function" cut to 31 characters, which mostly repeats itself.
        product, _, function = name.partition(": ")
        name = product if product.startswith(function) else name
        yield Device(number, name, identity, str(lasting.get(node.name, number)), usb.name)


def _captures(node: Path) -> bool:
    """Whether a device node gives pictures. A webcam also has a node for metadata, and a computer
    may have some for its codecs."""
    try:
        whole, own = _capabilities(DEV / node.name)
    except PermissionError:  # still listed, so that opening it can say what to do
        return _read(node / "index") == "0"
    except OSError:
        return False
    return bool((own if whole & _DEVICE_CAPS else whole) & (_CAPTURE | _CAPTURE_MPLANE))


def _capabilities(device: Path) -> tuple[int, ...]:
    """Those of the whole device, and of this node."""
    import fcntl

    descriptor = os.open(device, os.O_RDONLY | os.O_NONBLOCK)
    try:
        return _ANSWER.unpack(fcntl.ioctl(descriptor, _QUERYCAP, bytes(_ANSWER.size)))
    finally:
        os.close(descriptor)


def _read(attribute: Path) -> str:
    with suppress(OSError):
        return attribute.read_text("utf-8", "replace").strip()
    return ""


def _elsewhere() -> Iterator[Device]:
    """Each back end has its own order: DirectShow's is the system's, AVFoundation's is by id."""
    from cv2_enumerate_cameras import enumerate_cameras

    from hemiface.live.capture.camera import BACKENDS

    for each in enumerate_cameras(BACKENDS[sys.platform]):
        model = f" {each.vid:04x} {each.pid:04x}" if each.vid and each.pid else ""
        yield Device(each.index, each.name, each.name + model, str(each.index), each.path)


def public_source(source: str) -> str:
    """The source's name in a form that is safe to store. A file's folders may name the patient, and
    a stream's user part, path or query may hold a password."""
    if "://" not in source:
        return "" if "@" in source else Path(source).name
    try:
        url = urlsplit(source)
        return f"{url.scheme}://{url.hostname}" + (f":{url.port}" if url.port else "")
    except ValueError:
        return ""


def is_live(source: str) -> bool:
    """Whether it is a camera or a stream, which may come back after failing."""
    return "://" in source or bool(re.fullmatch(r"[0-9]{1,4}|/dev/(video|v4l/).+", source))
