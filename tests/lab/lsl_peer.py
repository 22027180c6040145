"""A laboratory's other programs, around a real run. It prints what it got, as JSON.

It gives LSL no configuration, so start it only in a network namespace of its own.
"""

import json
import re
import socket
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pylsl

from tests.running import HEMIFACE


def main(clip, folder):
    assert {name for _, name in socket.if_nameindex()} >= {"lo", "lab0"}
    tones = pylsl.StreamOutlet(pylsl.StreamInfo("tones", "Markers", 1, 0, "string", "tones"))
    options = ("--record", folder, "--patient", "Zelda-77", "--headless", "--json", "--lsl")
    command = [*HEMIFACE, "monitor", clip, "--loop", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        try:
            told = follow(run, tones)
        except BaseException:
            run.kill()
            raise
    json.dump(told, sys.stdout)


def found_by_an_old_recorder():
    """Before 1.18, liblsl asks only at the shared port."""
    found = set()
    with socket.socket(type=socket.SOCK_DGRAM) as asker:
        asker.bind(("127.0.0.1", 0))
        asker.settimeout(10)
        query = f"LSL:shortinfo\r\nsession_id='default'\r\n{asker.getsockname()[1]} 7\r\n"
        asker.sendto(query.encode(), ("127.0.0.1", 16571))
        with suppress(TimeoutError):
            while len(found) < 4:
                found.add(re.search("<name>(.*)</name>", asker.recv(1 << 16).decode())[1])
    return sorted(found)


def follow(run, tones):
    names = ("Hemiface", "Hemiface events", "Hemiface details")
    inlets = [pylsl.StreamInlet(pylsl.resolve_byprop("name", n, timeout=60)[0]) for n in names]
    for inlet in inlets:
        inlet.open_stream(60)
    described = [inlet.info(60).as_xml() for inlet in inlets]
    found = found_by_an_old_recorder()
    assert tones.wait_for_consumers(60)
    family = psutil.Process(run.pid).children()
    sockets = [each.laddr for child in family for each in child.net_connections("udp")]
    answering = sorted({host for host, port in sockets if port == 16571})  # where LSL is asked
    got, sent_at = ([], [], []), None

    def pull():
        for inlet, kept in zip(inlets, got, strict=True):
            kept += zip(*inlet.pull_chunk(0.05), strict=True)

    def heard(name):
        return any(sample[0].startswith(name) for sample, _ in got[1])

    while not (heard("onset/blink") and heard("end/blink") and sent_at):
        pull()
        if len(got[0]) > 15 and not sent_at:
            sent_at = time.time() - 0.2
            tones.push_sample(["=tone 顔"], pylsl.local_clock() - 0.2)
    for _ in range(10):
        pull()
    run.terminate()
    while run.poll() is None:
        pull()
    pull()
    ahead_s = max(pylsl.local_clock() - time.time() for _ in range(9))
    return {
        "measures": got[0],
        "events": got[1],
        "details": got[2],
        "found": found,
        "described": described,
        "answering": answering,
        "sent_at": sent_at,
        "ahead_s": ahead_s,
        "code": run.returncode,
        "out": run.stdout.read().decode(),
        "errors": run.stderr.read().decode(),
    }


if __name__ == "__main__":
    main(*sys.argv[1:])
