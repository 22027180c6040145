"""Beds of this machine that should be running, as they were last saved."""

from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from hemiface.bedside.logic.state import BedState
from hemiface.bedside.storage.store import peek
from hemiface.bedside.words import Clock
from hemiface.bus.address import Address
from hemiface.store.stays import present_stays, read_stay

_NOWHERE = "inproc://absent"


class LastSaved(NamedTuple):
    state: BedState
    clock: Clock


def expected_beds() -> list[Address]:
    """The beds that nobody has stopped on purpose. A client finds a bed's real address once it runs
    again."""
    folders = (folder for folder, stay in present_stays().items() if not stay.ended)
    return [Address(folder.name, 0, _NOWHERE, _NOWHERE, _NOWHERE) for folder in folders]


def last_saved(folder: Path) -> LastSaved:
    stay = read_stay(folder)
    saved = peek(folder / stay.file) if stay else None
    state = saved.bed.state() if saved else BedState(0.0)
    name, patient = (stay.bed, stay.patient) if stay else ("", "")
    clock = Clock(saved.at - saved.now_s if saved else 0.0)
    return LastSaved(replace(state, name=name or folder.name, patient=patient), clock)
