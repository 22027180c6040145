"""One scale for one patient, so that another camera or a cosmetic lens does not change their
millimetres. It is set at their first visit, and then only by someone's own measurement."""

from contextlib import suppress
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Settings
from hemiface.store.log import typed
from hemiface.store.patients import editing, log_of
from hemiface.store.places import patient_folder


class PatientScale(Struct, frozen=True):
    eye_distance_mm: Annotated[float, Meta(ge=30, le=90)]
    entered: bool = False  # measured by someone, and not from the irises


def kept_scale(code: str) -> PatientScale | None:
    """None for a patient with no code, since those sessions may be of several people."""
    return typed(value, PatientScale) if (value := log_of(code).value("scale")) else None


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
        if given_mm and given_mm != (kept and kept.eye_distance_mm):
            set_scale(code, PatientScale(given_mm, entered=True))
        elif learnt_mm and not kept:
            set_scale(code, PatientScale(round(learnt_mm, 2)))


def set_scale(code: str, scale: PatientScale | None) -> None:
    if patient_folder(code).is_dir():
        with editing(code) as log:
            log.change("scale", scale)
