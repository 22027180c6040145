"""Beds of this machine that should be running, as they were last saved."""

from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from hemiface.bedside.logic.state import BedState
from hemiface.bedside.storage.store import SavedState, peek
from hemiface.bedside.words import Clock, stopping
from hemiface.bus.address import Address, bed_address_name
from hemiface.store.stays import beds_folder, present_stays, read_stay

_NOWHERE = "inproc://absent"


class LastSaved(NamedTuple):
    state: BedState
    clock: Clock


def expected_beds() -> list[Address]:
    """The beds that nobody has stopped on purpose. A client finds a bed's real address once it runs
    again."""
    folders = (folder for folder, stay in present_stays().items() if not stay.ended)
    return [Address(folder.name, 0, _NOWHERE, _NOWHERE, _NOWHERE) for folder in folders]


def ending_question(bed: str) -> tuple[str, str]:
    """The title and the detail to ask with, before a bed is stopped from outside its window."""
    return stopping(last_saved(beds_folder() / bed_address_name(bed)).state)[:2]


def last_saved(folder: Path) -> LastSaved:
    stay = read_stay(folder)
    saved = peek(folder / stay.file) if stay else None
    name, patient = (stay.bed, stay.patient) if stay else ("", "")
    return as_saved(saved, name or folder.name, patient)


def as_saved(saved: SavedState | None, bed: str, patient: str) -> LastSaved:
    state = saved.bed.state() if saved else BedState(0.0)
    clock = Clock(saved.at - saved.now_s if saved else 0.0)
    return LastSaved(replace(state, name=bed, patient=patient), clock)
