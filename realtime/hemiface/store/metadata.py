"""session.json: what a session is. It does not change once there is a frame."""

import hashlib
from datetime import datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from hemiface import __version__
from hemiface.assets import MODELS
from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Settings
from hemiface.files import printable, unreadable
from hemiface.private_files import legible_json, sync_folder, write_whole
from hemiface.vocabulary import Side

VERSION = 1
METADATA, DATABASE, VIDEO = "session.json", "session.sqlite", "video.mkv"
_LARGEST_BYTES = 1 << 20  # ours are under a kilobyte

SessionKind = Literal["monitor", "examination", "practice", "bedside", "imported"]


class Software(Struct, frozen=True):
    hemiface: str
    models: dict[str, str]  # ours by the start of their SHA-256, MediaPipe's by its version

    @property
    def tracker(self) -> str:
        """What placed the points. Before there was a tracker of our own, that was the mesh."""
        return self.models.get("tracker.onnx", "mesh")


class Metadata(Struct, frozen=True, kw_only=True):
    version: int = VERSION
    id: str = ""  # random, and given by its writer; earlier versions gave none
    kind: SessionKind
    patient: str
    affected: Side | None  # the side that the clinician named; never inferred
    started_at: Annotated[datetime, Meta(tz=True)]
    undated: bool = False  # nothing says when it was filmed, so `started_at` is its import
    source: str  # the camera, or the file's name
    mirrored: bool  # as the source was; what is stored is never mirrored
    video: bool  # whether pictures are kept
    photos: bool = False  # the frames are separate photos, each measured on its own
    part: int = 1
    software: Software
    settings: Settings


class _Versioned(Struct):
    version: int


@cache
def this_software() -> Software:
    models = {
        path.name: hashlib.sha256(path.read_bytes()).hexdigest()[:16]
        for path in sorted(MODELS.glob("*.onnx"))
    }
    return Software(__version__, {**models, "mediapipe": version("mediapipe")})


def describe(
    kind: SessionKind,
    patient: str,
    source: str,
    settings: Settings,
    *,
    mirrored: bool = False,
    video: bool = True,
    photos: bool = False,
    part: int = 1,
) -> Metadata:
    """The metadata of a session that starts now."""
    return Metadata(
        kind=kind,
        patient=printable(patient).strip(),
        affected=settings.affected,
        started_at=datetime.now().astimezone(),
        source=printable(source),
        mirrored=mirrored,
        video=video,
        photos=photos,
        part=part,
        software=this_software(),
        settings=settings,
    )


def write_metadata(folder: Path, metadata: Metadata) -> None:
    write_whole(folder / METADATA, legible_json(metadata))
    sync_folder(folder)  # or a power cut may lose the file's name


def read_metadata(folder: Path) -> Metadata:
    try:
        with (folder / METADATA).open("rb") as file:
            # An editor on Windows may have added a byte order mark.
            text = file.read(_LARGEST_BYTES).decode("utf-8-sig")
        if msgspec.json.decode(text, type=_Versioned).version > VERSION:
            raise newer(folder)
        return msgspec.json.decode(text, type=Metadata)
    except (FileNotFoundError, NotADirectoryError):
        raise HemifaceError(
            f"{printable(folder)} is not a session, for it has no {METADATA}: "
            "give the folder that was recorded into."
        ) from None
    except OSError as error:
        raise unreadable(folder, error) from None
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise damaged(folder, f"its {METADATA} cannot be understood") from None


def newer(folder: Path) -> HemifaceError:
    return HemifaceError(
        f"{printable(folder)} was written by a newer version of Hemiface: update Hemiface to "
        "open it."
    )


def damaged(folder: Path, how: str) -> HemifaceError:
    return HemifaceError(
        f"The session {printable(folder)} is damaged ({how}) and was left as it is: "
        "copy the whole folder again from where it was made, or from a backup."
    )
