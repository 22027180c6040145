"""MediaPipe's networks as ONNX: translated from the installed package once, then cached."""

import contextlib
import hashlib
import os
import sys
import zlib
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

from hemiface.errors import HemifaceError

MESH = "face_landmark/face_landmark"
NEAR_DETECTOR = "face_detection/face_detection_short_range"
FAR_DETECTOR = "face_detection/face_detection_full_range_sparse"
PALM_DETECTOR = "palm_detection/palm_detection_lite"


def network(name: str) -> bytes:
    """The ONNX form of one of the networks named above."""
    # Importing MediaPipe takes seconds; finding its folder does not.
    package = find_spec("mediapipe")
    source = Path(package.origin or "").parent / "modules" / f"{name}.tflite" if package else None
    if source is None or not source.is_file():
        raise HemifaceError("MediaPipe's face models are missing: install Hemiface again.")
    original = source.read_bytes()
    translator = Path(__file__).with_name("translate.py").read_bytes()
    version = hashlib.sha256(original + translator).hexdigest()[:16]
    cached = user_cache_path("hemiface") / f"{source.stem}-{version}.bin"

    with contextlib.suppress(OSError):
        stored = cached.read_bytes()
        if stored[4:] and stored[:4] == _checksum(stored[4:]):
            return stored[4:]

    from hemiface.tracking.translate import translate  # Slow to import, and rarely needed.

    # The translator follows the network back from its outputs, a few calls for each layer.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 3000))
    model = translate(original, signed_input=name in (NEAR_DETECTOR, FAR_DETECTOR))
    with contextlib.suppress(OSError):  # Without a cache, every start translates again.
        cached.parent.mkdir(parents=True, exist_ok=True)
        partial = cached.with_suffix(f".{os.getpid()}")
        partial.write_bytes(_checksum(model) + model)
        partial.replace(cached)
    return model


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4, "little")
