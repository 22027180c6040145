"""What the window remembers, and which cameras give a mirror image."""

import unicodedata
from contextlib import suppress
from math import isfinite, nan
from pathlib import Path
from typing import Literal, get_args

from msgspec.structs import replace

from hemiface.errors import HemifaceError
from hemiface.files import printable, unreadable
from hemiface.live.capture.devices import Device, device_of
from hemiface.store.places import data_folder
from hemiface.store.small_files import Versioned, read_json, write_json

Use = Literal["clinic", "practice", "bedside", "lab"]
LONGEST_RATER, _MOST_RATERS = 60, 20


class Preferences(Versioned, frozen=True):
    """This computer's choices."""

    uses: tuple[Use, ...] = get_args(Use)  # those that its window shows
    patient: str = ""  # in files of the last release, whose start screen kept one chosen
    camera: str = ""  # by name
    bed: str = "Bed 1"
    mirrors: dict[str, bool] = {}  # noqa: RUF012 (msgspec copies it); by the camera's identity
    lenses: dict[str, float] = {}  # noqa: RUF012 (likewise); as `Core.lens`
    score_first: bool = False  # a new visit's estimate stays hidden until someone asks for it
    raters: tuple[str, ...] = ()  # those who have rated here, the chosen one first
    identifier_system: str = ""  # of patients' codes, in FHIR
    letterhead: str = ""  # the clinic's name, and any further lines


def preferences_path() -> Path:
    return data_folder() / "preferences.json"


def load_preferences() -> Preferences:
    return read_json(preferences_path(), Preferences) or Preferences()


def remember(**choices: object) -> None:
    """Reads the file afresh, so that another window's choices are not lost."""
    old = load_preferences()
    if (new := replace(old, **choices)) != old:
        write_json(preferences_path(), new)


def chosen_rater() -> str:
    """Empty if there is none."""
    with suppress(HemifaceError):
        return next(iter(load_preferences().raters), "")
    return ""


def choose_rater(name: str) -> None:
    """A name that differs only in case is the same rater's."""
    name = " ".join(unicodedata.normalize("NFC", printable(name)).split())
    known = load_preferences().raters
    name = next((each for each in known if each.casefold() == name.casefold()), name)
    remember(raters=tuple(dict.fromkeys((name, *known)))[:_MOST_RATERS])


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


def kept_lens(source: str) -> float:
    """What was learnt of a camera's lens, or NaN."""
    camera = device_of(source)
    lens = load_preferences().lenses.get(camera.identity, nan) if camera else nan
    return lens if lens > 0 else nan


def keep_lens(source: str, lens: float) -> None:
    if isfinite(lens) and (camera := device_of(source)):
        with suppress(HemifaceError):  # it is learnt again next time
            remember(lenses={**load_preferences().lenses, camera.identity: round(lens, 3)})
