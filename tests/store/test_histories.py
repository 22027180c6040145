"""Two clinics and a home edit, move, delete and exchange at random, with skewed clocks, kills and
simultaneous commands. HEMIFACE_HISTORIES=1000 runs more than the usual few."""

import os
import shutil
from functools import cache

import pytest

from hemiface.store import metadata
from hemiface.store.packs import passphrase
from tests.store.history import CLINICS, World

HISTORIES, STEPS = int(os.environ.get("HEMIFACE_HISTORIES", 12)), 24
# A value is chosen here and edited there; a visit is edited here and moved from the deleted there.
RARE = (62, 443, 230, 285, 408, 447)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("seed", sorted({*range(HISTORIES), *RARE}))
def test_the_clinics_agree_and_lose_nothing(seed, tmp_path, monkeypatch):
    monkeypatch.setitem(passphrase._SCRYPT, "n", 2)
    monkeypatch.setattr(metadata, "this_software", _software)
    monkeypatch.setattr(os, "fsync", lambda _: None)  # a kill loses nothing that was written
    world = World(tmp_path, seed, monkeypatch)
    steps = {
        world.edit: 10,
        world.send: 4,
        world.add_patient: 2,
        world.add_visit: 2,
        world.move: 2,
        world.delete: 1.5,
        world.open_an_old_pack: 1.5,
        world.settle: 1,
        world.practise: 1,
    }
    opening = [world.add_patient, world.add_patient, world.add_visit, world.send]
    for number, step in enumerate(
        opening + world.random.choices([*steps], [*steps.values()], k=STEPS)
    ):
        world.at(world.random.choice(CLINICS) if number >= len(opening) else "a")
        print(world.here, step.__name__)
        step()
    world.check()
    shutil.rmtree(tmp_path)


_software = cache(metadata.this_software)
