"""A replayed bed, its gateway and stations, on loopback."""

import threading
from contextlib import ExitStack, closing

import numpy as np
import pytest
import zmq
from msgspec.msgpack import decode, encode
from msgspec.structs import replace

from hemiface.bedside.logic import orders
from hemiface.bedside.logic.history import Handover
from hemiface.bedside.network.gateway import Gateway
from hemiface.bedside.network.pairing import Keyring, Keys, read_pairing
from hemiface.bedside.network.remote import RemoteClient
from hemiface.bus.address import bed_address_name, new_socket, slug
from hemiface.bus.messages import BedSnapshot, Heartbeat, StationRequest
from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Result
from tests.running import until
from tools.ward import rig
from tools.ward.replay import ReplayedBed

ORANGE = np.full((120, 160, 3), (20, 120, 220), np.uint8)


class Site:
    def __init__(self, folder, stack):
        self.folder, self.stack, self.place = folder, stack, rig.free_place()
        self.keyring, self.running = Keyring(folder), True
        self.bed = stack.enter_context(closing(ReplayedBed("Bed 1", folder)))
        self.door = stack.enter_context(
            closing(Gateway(self.bed.address, self.place, self.keyring))
        )
        self._done = threading.Event()
        thread = threading.Thread(target=self._serve)
        thread.start()
        stack.callback(thread.join)
        stack.callback(self._done.set)

    def _serve(self):
        while not self._done.wait(0.01):
            if self.running:
                self.bed.step(Result(0.0), self.bed.mode.t_s + 0.03, ORANGE)
                self.bed.serve()
            self.door.serve(0)

    def pair(self, name):
        self.keyring.pair(name, [self.place], self.folder / name)
        return read_pairing(self.folder / name)

    def station(self, pairing, pictures=False):
        return self.stack.enter_context(closing(RemoteClient(self.place, pairing, pictures)))


@pytest.fixture
def site(run_dir):
    with ExitStack() as stack:
        yield Site(run_dir, stack)


def test_a_paired_station_sees_the_bed_and_its_orders_are_logged_under_its_own_name(site):
    station = site.station(site.pair("desk"), pictures=True)
    _, picture = until(station.take_picture)
    assert np.abs(picture.astype(int) - ORANGE).max() < 5
    assert until(lambda: rig.state_of(station)).name == "Bed 1"
    until(lambda: not rig.order(station, orders.Pause(5, by="someone else")).error)
    body = until(lambda: rig.order(station, orders.AskHandover()).body)
    assert ("paused", "desk") in [(e.action, e.by) for e in decode(body, type=Handover).entries]
    until(lambda: "cannot do that" in rig.order(station, "start", mode="recorder").error)


def test_unpaired_and_revoked_keys_get_nothing_while_a_paired_one_goes_on(site):
    desk, old = site.pair("desk"), site.pair("old")
    kept, cut = site.station(desk), site.station(old)
    stranger = site.station(replace(desk, keys=Keys.new()))
    until(lambda: rig.state_of(cut))
    site.keyring.revoke("OLD")
    until(lambda: rig.state_of(cut) is None)
    for client in (cut, stranger):
        assert "did not answer" in rig.order(client, orders.Pause(5)).error
        until(lambda client=client: client.lost)
    assert stranger.heartbeat.source == ""
    assert until(lambda: rig.state_of(kept)).paused_until_s is None


def test_a_bed_that_falls_silent_is_lost_though_its_gateway_answers(site):
    station = site.station(site.pair("desk"))
    until(lambda: rig.state_of(station))
    site.running = False
    until(lambda: rig.state_of(station) is None)
    site.running = True
    until(lambda: rig.state_of(station))


def test_a_station_shrugs_off_a_bed_that_talks_rubbish(tmp_path):
    keyring, place = Keyring(tmp_path), rig.free_place()
    keyring.pair("desk", [place], tmp_path / "desk")
    secret = keyring.machine_keys().secret.encode()
    with (
        closing(
            new_socket(
                zmq.Context.instance(), zmq.ROUTER, curve_secretkey=secret, curve_server=True
            )
        ) as bed,
        closing(RemoteClient(place, read_pairing(tmp_path / "desk"))) as station,
    ):
        bed.bind(f"tcp://{place}")

        def answer(bed_body, *rubbish):
            station.poll()
            if bed.poll(10):
                sender, ask = bed.recv_multipart()
                glance = BedSnapshot(
                    decode(ask, type=StationRequest).id, 0, Heartbeat("running"), bed_body
                )
                for message in (encode(glance), *rubbish):
                    bed.send_multipart((sender, message))
                return True
            return False

        until(lambda: answer(b"\xc1", b"", b"\x91" * 9000, bytes(5 << 20)))
        station.poll(0.2)
        assert station.heartbeat.state == "starting"
        until(lambda: (answer(encode(None)), station.heartbeat.state == "running")[1])


@pytest.mark.parametrize("listen", ["5570", "127.0.0.1:0", "ipc://x", "127.0.0.1:70000"])
def test_a_bad_address_is_refused(site, listen):
    with pytest.raises(HemifaceError, match="HOST:PORT"):
        Gateway(site.bed.address, listen, site.keyring)


def test_a_taken_port_is_refused(site):
    with pytest.raises(HemifaceError, match="Cannot listen"):
        Gateway(site.bed.address, site.place, site.keyring)


def test_a_pairing_is_private_never_overwritten_and_survives_an_editor(tmp_path):
    keyring, path = Keyring(tmp_path), tmp_path / "desk.pairing"
    keyring.pair("Desk 1", ["10.0.0.5:5570"], path)
    assert path.stat().st_mode & 0o077 == 0
    with pytest.raises(HemifaceError, match="already paired"):
        keyring.pair("desk-1", ["10.0.0.5:5570"], tmp_path / "other")
    with pytest.raises(HemifaceError, match="Cannot write"):
        keyring.pair("other", ["10.0.0.5:5570"], path)
    assert list(keyring.stations().values()) == ["Desk 1"]
    pairing, text = read_pairing(path), path.read_text()
    path.write_text(text.replace("\n", "\r\n"), encoding="utf-8-sig")
    assert read_pairing(path) == pairing
    for damaged in ("", text[:60], "[" * 60_000, text.replace(pairing.keys.public, "a" * 40)):
        path.write_text(damaged)
        with pytest.raises(HemifaceError, match="damaged"):
            read_pairing(path)


def test_names_become_short_safe_file_names():
    assert bed_address_name(" BED  4 ") == bed_address_name("4") == "bed-4"
    assert slug("../Süd/病床 1") == "süd-病床-1"
    assert len({slug("病" * 30 + end) for end in "12"}) == 2
    for name in ("", "..", "a\nb", "x" * 41):
        with pytest.raises(HemifaceError, match="will not do"):
            slug(name)
