import socket
import stat
from contextlib import closing

import pytest
import zmq
from msgspec.msgpack import decode
from msgspec.structs import replace

from hemiface.bus import address, messages
from hemiface.bus.client import Client
from hemiface.bus.feed import Feed
from hemiface.bus.messages import Heartbeat, Sample
from hemiface.bus.server import Server
from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Result
from tests.running import until

pytestmark = pytest.mark.usefixtures("run_dir")


def join(server, client):
    def heard():
        server.serve(print)
        client.poll()
        return client.heartbeat.state == "running"

    server.retain(messages.HEARTBEAT, Heartbeat("running"))
    until(heard)


@pytest.mark.parametrize("ipc", [True, False], ids=["ipc", "as on Windows"])
def test_a_late_viewer_gets_the_state_and_every_command_arrives_in_order(ipc):
    obeyed, replies = [], []

    def obey(command):
        if decode(command.body) == 7:
            raise HemifaceError("Not seven.")
        obeyed.append(decode(command.body))

    with closing(Server("bed", ipc)) as server:
        server.retain(messages.MODE + b"coach", 3)
        with closing(Client(*address.find(["bed"]))) as client:
            join(server, client)
            for number in range(300):
                client.command("coach", number, replies.append)
            until(lambda: (server.serve(obey), client.poll(), len(replies) == 300)[-1])
            assert client.mode("coach", int) == 3
            assert client.mode("exam", int) is None
    assert obeyed == [number for number in range(300) if number != 7]
    assert [reply.error for reply in replies if reply.error] == ["Not seven."]
    assert address.running() == []


def test_on_loopback_a_viewer_without_the_key_hears_nothing():
    with closing(Server("bed", ipc=False)) as server:
        keyless = replace(server.address, key=None)
        with closing(Client(keyless)) as stranger, closing(Client(server.address)) as owner:
            join(server, owner)
            server.repeat()
            stranger.poll(0.3)
            assert stranger.heartbeat.state == "starting"


def test_a_stalled_viewer_slows_nobody():
    with (
        closing(Server("bed")) as server,
        closing(Client(server.address)) as stalled,
        closing(Client(server.address)) as awake,
    ):
        join(server, stalled)
        join(server, awake)
        for seq in range(3000):  # more than all the queues hold
            server.send(messages.SAMPLE, Sample(seq, 0.0, Result(0.0)))
            assert [sample.seq for sample in until(lambda: awake.poll(1))] == [seq]


def test_the_sockets_are_in_a_folder_that_only_the_user_can_enter():
    folder = address.private_folder()
    with closing(Server("bed")) as server:
        assert server.address.data.startswith(f"ipc://{folder}/")
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    folder.chmod(0o755)
    with pytest.raises(HemifaceError, match="open to other users"):
        Server("bed")


@pytest.mark.parametrize(
    "endpoint", ["tcp://*:5556", "tcp://0.0.0.0:5556", "tcp://ward.invalid:1", "ipc://@a", "5556"]
)
def test_the_feed_stays_on_this_machine(endpoint):
    with pytest.raises(HemifaceError, match="must stay on this machine"):
        Feed(endpoint)


def test_a_taken_endpoint_is_refused_and_left_alone(run_dir):
    (run_dir / "notes").write_text("keep")
    with socket.create_server(("127.0.0.1", 0)) as ours, closing(Feed(f"ipc://{run_dir}/a")):
        port = f"tcp://localhost:{ours.getsockname()[1]}"
        for endpoint in (port, f"ipc://{run_dir}/a", f"ipc://{run_dir}/notes"):
            with pytest.raises(HemifaceError, match="already in use"):
                Feed(endpoint)
    assert (run_dir / "notes").read_text() == "keep"


def test_the_feed_replaces_a_dead_socket_and_writes_null_for_nan(run_dir):
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind(str(run_dir / "a"))
    endpoint = f"ipc://{run_dir}/a"
    with closing(Feed(endpoint)) as feed, zmq.Context() as context, context.socket(zmq.SUB) as sub:
        sub.subscribe(b"")
        sub.connect(endpoint)
        until(lambda: feed.send("indices", {"x": float("nan")}) or sub.poll(10))
        assert sub.recv_multipart() == [b"indices", b'{"x":null}']
        assert stat.S_IMODE((run_dir / "a").stat().st_mode) == 0o600
