"""The supervisor's child processes."""

from contextlib import closing
from multiprocessing.connection import Connection

from hemiface.bedside.storage.stay import keyring
from hemiface.bus.address import Address
from hemiface.live.plan import Plan
from hemiface.live.processes.supervised import answer_pings
from hemiface.live.run import LiveRun

STOP = "stop"
WARM = "warm"
LISTENING = "listening"
_TURN_S = 0.1


def capture(pipe: Connection, plan: Plan) -> None:
    """Holds the camera and the analysis. Sends the Address, WARM, and at the end the Summary."""
    live = LiveRun(
        plan
    ).__enter__()  # However this process ends, the supervisor cleans up after it.
    pipe.send(live.address)
    warm = False
    while (summary := live.poll(_TURN_S)) is None:
        if STOP in answer_pings(pipe):
            live.stop()
        if live.warm and not warm:
            warm = True
            pipe.send(WARM)
    live.__exit__()
    pipe.send(summary)


def gateway(pipe: Connection, bed: Address, listen: str) -> None:
    from hemiface.bedside.network.gateway import Gateway

    with closing(Gateway(bed, listen, keyring())) as door:
        pipe.send(LISTENING)
        while True:
            answer_pings(pipe)
            door.serve(_TURN_S)
