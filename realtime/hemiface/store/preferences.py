"""What the start screen remembers, and which cameras give a mirror image."""

from pathlib import Path

from msgspec.structs import replace

from hemiface.files import unreadable
from hemiface.live.capture.devices import Device, device_of
from hemiface.store.places import data_folder
from hemiface.store.small_files import Versioned, read_json, write_json


class Preferences(Versioned, frozen=True):
    patient: str = ""
    camera: str = ""  # by name
    bed: str = "Bed 1"
    mirrors: dict[str, bool] = {}  # noqa: RUF012 (msgspec copies it); by the camera's identity
    score_first: bool = False  # a new visit's estimate stays hidden until someone asks for it
    raters: tuple[str, ...] = ()  # those who have scored here, the latest first
    identifier_system: str = ""  # of patients' codes, in FHIR


def preferences_path() -> Path:
    return data_folder() / "preferences.json"


def load_preferences() -> Preferences:
    return read_json(preferences_path(), Preferences) or Preferences()


def remember(**choices: object) -> None:
    """Reads the file afresh, so that another start screen's choices are not lost."""
    old = load_preferences()
    if (new := replace(old, **choices)) != old:
        write_json(preferences_path(), new)


def set_aside() -> Path:
    """Keeps a file that cannot be used under another name, so that we can start again."""
    path = preferences_path()
    try:
        return path.replace(path.with_name("preferences-unusable.json"))
    except OSError as error:
        raise unreadable(path, error) from None


def remember_mirroring(camera: Device, mirrored: bool) -> None:
    remember(mirrors={**load_preferences().mirrors, camera.identity: mirrored})


def camera_mirrors(source: str) -> bool | None:
    """What its check found. None if it has had none, or if `source` is not a camera."""
    camera = device_of(source)
    return load_preferences().mirrors.get(camera.identity) if camera else None
