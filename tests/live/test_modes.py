from contextlib import closing

from hemiface.assets import DEMO_CLIP
from hemiface.bus import messages
from hemiface.bus.client import Client
from hemiface.live.plan import Plan
from hemiface.live.run import LiveRun
from tests.live.counting import Counter, Slow
from tests.running import until


def test_a_mode_gets_every_frame_takes_commands_and_ends_the_run(run_dir):
    replies = []
    plan = Plan(str(DEMO_CLIP), loop=True, modes=[Counter])
    with LiveRun(plan) as live, closing(Client(live.address, pictures=True)) as client:

        def turn(condition):
            return until(lambda: (live.poll(0), client.poll(), condition())[-1])

        turn(lambda: (client.mode("counter", int) or 0) > 5)
        preview, pixels = turn(client.take_picture)
        assert preview.points and pixels.std() > 10
        client.command(messages.CORE, messages.RETAKE_REST, replies.append)
        client.command("absent", None, replies.append)
        client.command("counter", 5, replies.append)
        client.command("counter", "enough", replies.append)
        summary = turn(lambda: live.poll(0))
        turn(lambda: len(replies) == 4 and client.heartbeat.state == "ended")
        assert client.result is None
    assert [bool(reply.error) for reply in replies] == [False, True, True, False]
    assert summary.modes == {"counter": (summary.analysed, ["enough"])}


def test_a_file_can_wait_for_an_analysis_that_is_slower_than_it(run_dir):
    with LiveRun(Plan(str(DEMO_CLIP), duration_s=0.5, modes=[Slow], every_frame=True)) as live:
        summary = until(lambda: live.poll(0.1))
    assert summary.analysed > 5 and summary.skipped == 0
