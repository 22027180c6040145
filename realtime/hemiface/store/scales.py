"""One scale for one patient, so that another camera or a cosmetic lens does not change their
millimetres. It is set at their first visit, and then only by someone's own measurement."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Settings
from hemiface.store.places import patient_folder
from hemiface.store.small_files import Versioned, read_json, write_json


class PatientScale(Versioned, frozen=True):
    eye_distance_mm: Annotated[float, Meta(ge=30, le=90)]
    entered: bool = False  # measured by someone, and not from the irises


def kept_scale(code: str) -> PatientScale | None:
    """None for a patient with no code, since those sessions may be of several people."""
    return read_json(scale_path(code), PatientScale) if code.strip() else None


def kept_scale_mm(code: str) -> float | None:
    scale = kept_scale(code)
    return scale.eye_distance_mm if scale else None


def with_kept_scale(settings: Settings, code: str) -> Settings:
    scale = None if settings.eye_distance_mm else kept_scale(code)
    return replace(settings, eye_distance_mm=scale.eye_distance_mm) if scale else settings


def keep_scale(code: str, settings: Settings, learnt_mm: float | None) -> None:
    """After a visit that was measured with `settings`. `learnt_mm` is what its irises gave, if
    enough were seen. The visit is safe by now, so a failure here is no reason to stop."""
    with suppress(HemifaceError):
        kept, given_mm = kept_scale(code), settings.eye_distance_mm
        if not (code.strip() and scale_path(code).parent.is_dir()):
            return
        if given_mm and given_mm != (kept and kept.eye_distance_mm):
            write_json(scale_path(code), PatientScale(given_mm, entered=True))
        elif learnt_mm and not kept:
            write_json(scale_path(code), PatientScale(round(learnt_mm, 2)))


def scale_path(code: str) -> Path:
    return patient_folder(code) / "scale.json"
