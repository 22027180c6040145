"""A real bed and a station in two network namespaces of our own, joined by one cable.

Needs root and iproute2. Nothing is sent anywhere but between the two.
"""

import os
import pickle
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from random import Random

import zmq
from msgspec.msgpack import encode
from msgspec.structs import replace

from hemiface.assets import DEMO_CLIP
from hemiface.bedside.logic import orders
from hemiface.bedside.network.pairing import Keys, Pairing, read_pairing
from hemiface.bedside.network.remote import RemoteClient
from hemiface.bus.address import new_socket
from hemiface.bus.client import Client
from hemiface.bus.messages import Command, StationRequest
from hemiface.bus.server import waiting
from tools.bench.table import Row
from tools.paths import REPO
from tools.ward import rig

BED_HOST, STATION_HOST, PORT = "192.0.2.1", "192.0.2.2", 5570  # reserved for documentation
PLACE = f"{BED_HOST}:{PORT}"
_TRY_S = 1.5
_CUT_S = 4.0
_PAUSE = encode(Command(0, orders.MODE, encode(orders.Pause(5))))


def _ip(*words: str) -> None:
    subprocess.run(["ip", *words], check=True, capture_output=True)


def why_not() -> str | None:
    if sys.platform != "linux" or os.geteuid() != 0 or not shutil.which("ip"):
        return "needs root on Linux, and iproute2"
    try:
        with namespaces():
            return None
    except subprocess.CalledProcessError:
        return "needs leave to make network namespaces"


@contextmanager
def namespaces() -> Iterator[tuple[str, str]]:
    bed, station = (f"hemiface-{role}-{secrets.token_hex(3)}" for role in ("bed", "station"))
    try:
        for name in (bed, station):
            _ip("netns", "add", name)
        _ip("-n", bed, "link", "add", "cable", "type", "veth", "peer", "cable", "netns", station)
        for name, host in ((bed, BED_HOST), (station, STATION_HOST)):
            _ip("-n", name, "address", "add", f"{host}/24", "dev", "cable")
            _ip("-n", name, "link", "set", "cable", "up")
        yield bed, station
    finally:
        for name in (bed, station):
            with suppress(subprocess.CalledProcessError):
                _ip("netns", "delete", name)


def _dealer(pairing: Pairing | None) -> zmq.Socket:
    dealer = new_socket(zmq.Context.instance(), zmq.DEALER)
    if pairing:
        dealer.curve_publickey = pairing.keys.public.encode()
        dealer.curve_secretkey = pairing.keys.secret.encode()
        dealer.curve_serverkey = pairing.machine_key.encode()
    dealer.connect(f"tcp://{PLACE}")
    return dealer


def _answers(*dealers: zmq.Socket) -> int:
    """Ask for pictures and for a pause, again and again, and count what comes back."""
    count = 0
    for number in range(round(_TRY_S / 0.1)):
        for dealer in dealers:
            for request in (encode(StationRequest(number, True)), _PAUSE):
                with suppress(zmq.Again):
                    dealer.send(request, zmq.NOBLOCK)
        time.sleep(0.1)
        count += sum(len(list(waiting(dealer))) for dealer in dealers)
    for dealer in dealers:
        dealer.close()
    return count


def _send_rubbish(pairing: Pairing) -> None:
    random = Random(0)
    for payload in (
        random.randbytes(64),
        b"\xff" + b"\0" * 8 + b"\x7f\3",
        random.randbytes(1 << 20),
    ):
        with suppress(OSError), socket.create_connection((BED_HOST, PORT), 2) as raw:
            raw.sendall(payload)
    bodies = [b"", b"\x91" * 3000, encode({"type": "Pause", "minutes": float("nan")})]
    rubbish = [*bodies, *(encode(Command(1, orders.MODE, body)) for body in bodies)]
    rubbish += [random.randbytes(random.randrange(200)) for _ in range(200)]
    with closing(_dealer(pairing)) as dealer:
        dealer.send_multipart([b"x"] * 500)
        for message in (*rubbish, bytes(20 << 20)):
            dealer.send(message)
        time.sleep(_TRY_S)


def _heard_anew(client: Client) -> float:
    """Seconds until the client hears something that the bed says from now on."""
    began_s = time.monotonic()
    rig.wait_for(lambda: rig.state_of(client) and client.silent_s < time.monotonic() - began_s)
    return time.monotonic() - began_s


def at_station(bed_namespace: str, folder: Path) -> list[Row]:
    for name in ("desk", "old"):
        subprocess.check_output([*rig.HEMIFACE, "pair", name, PLACE, "--out", folder / name])
    desk, old = read_pairing(folder / "desk"), read_pairing(folder / "old")
    arguments = ("bedside", DEMO_CLIP, "--loop", "--headless", "--listen", PLACE)
    with (
        rig.launched(*arguments, prefix=("ip", "netns", "exec", bed_namespace)) as bed,
        closing(RemoteClient(PLACE, desk, pictures=True)) as station,
    ):
        rig.wait_for(station.take_picture)
        processes = rig.family(bed)
        strangers = _answers(_dealer(replace(desk, keys=Keys.new())), _dealer(None))
        connected = _dealer(old)
        connected.send(encode(StationRequest(0, False)))
        rig.wait_for(lambda: list(waiting(connected)))
        subprocess.check_output([*rig.HEMIFACE, "revoke", "old"])
        revoked = _answers(connected, _dealer(old))
        _send_rubbish(desk)
        _heard_anew(station)
        state = rig.wait_for(lambda: rig.state_of(station))
        standing = rig.family(bed) == processes

        _ip("-n", bed_namespace, "link", "set", "cable", "down")
        cut_s = time.monotonic()
        rig.wait_for(lambda: rig.state_of(station) is None)
        lost_s = time.monotonic() - cut_s
        while time.monotonic() < cut_s + _CUT_S:
            station.poll(0.05)
        _ip("-n", bed_namespace, "link", "set", "cable", "up")
        healed_s = _heard_anew(station)
        obeyed = not rig.order(station, orders.Pause(1)).error
    unmoved = state.paused_until_s is None
    return [
        Row(
            "Answers to an unpaired key, or with no encryption",
            str(strangers),
            "0",
            met=not strangers,
        ),
        Row(
            "Answers to a revoked key, connected or connecting", str(revoked), "0", met=not revoked
        ),
        Row("Their orders obeyed", "none" if unmoved else "some", "none", met=unmoved),
        Row(
            "Processes stopped by malformed or oversized messages",
            "none" if standing else "some",
            "none",
            met=standing,
        ),
        Row("Cut link: shown as lost", f"{lost_s:.1f} s", "3 s", met=lost_s <= 3),
        Row("Cut link: healed", f"{healed_s:.1f} s", "10 s", met=healed_s <= 10),
        Row(
            "A paired station's order, afterwards",
            "obeyed" if obeyed else "refused",
            "obeyed",
            met=obeyed,
        ),
    ]


def run() -> list[Row]:
    if reason := why_not():
        return [Row("Across network namespaces", f"not run: {reason}")]
    with rig.own_home() as folder, namespaces() as (bed, station):
        ourselves = (sys.executable, "-m", "tools.ward.network", bed, str(folder))
        return list(
            pickle.loads(
                subprocess.check_output(["ip", "netns", "exec", station, *ourselves], cwd=REPO)
            )
        )


if __name__ == "__main__":
    sys.stdout.buffer.write(pickle.dumps(at_station(sys.argv[1], Path(sys.argv[2]))))
