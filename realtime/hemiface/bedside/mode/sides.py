"""Whether a bed's stream mirrors. One address can serve many cameras, so the bed is part of it."""

from hemiface.bus.address import bed_address_name
from hemiface.live.capture.devices import public_source
from hemiface.store.preferences import load_preferences, remember


def _identity(bed: str, url: str) -> str:
    return f"{bed_address_name(bed)} {public_source(url)}"


def stream_mirrors(bed: str, url: str) -> bool | None:
    """None if it has not been checked."""
    return load_preferences().mirrors.get(_identity(bed, url))


def remember_stream(bed: str, url: str, mirrored: bool) -> None:
    remember(mirrors={**load_preferences().mirrors, _identity(bed, url): mirrored})
