"""With default settings: no process addresses another machine, and no other user sees anything."""

import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import psutil

from hemiface.assets import DEMO_CLIP
from hemiface.bus.client import Client
from tools.bench.display import virtual_display
from tools.bench.table import Row
from tools.ward import rig

NOBODY = 65534
_LOCAL_FAMILIES = {"AF_UNIX", "AF_LOCAL", "AF_NETLINK"}
# In a network of its own, with no way out: an attempt is traced, and reaches nobody.
_ALONE = ("unshare", "--net", "--map-current-user")
_STRACE = ("strace", "--follow-forks", "--seccomp-bpf", "--trace=%network,execve", "-s0")


def why_not_trace() -> str | None:
    if not all(map(shutil.which, ("strace", "unshare", "Xvfb"))):
        return "needs strace, unshare and Xvfb"
    works = subprocess.run([*_ALONE, *_STRACE, "true"], capture_output=True).returncode == 0
    return None if works else "needs leave to trace a process and to make a network namespace"


def outward(trace: str) -> list[str]:
    """The calls that name an address of any family that can leave the machine, loopback too."""
    families = ((line, re.findall(r"sa_family=(\w+)", line)) for line in trace.splitlines())
    return [line for line, named in families if set(named) - _LOCAL_FAMILIES]


def traced(seconds: float = 30.0, analyze: bool = True) -> list[Row]:
    """A bed with its window, a ward's window on it, and `analyze --bedside`."""
    if reason := why_not_trace():
        return [Row("System calls", f"not run: {reason}")]
    with rig.own_home() as folder, virtual_display() as display:

        def start(name: str, *arguments: object) -> psutil.Popen:
            prefix = (*_ALONE, *_STRACE, f"--output={folder / name}.trace")
            return rig.launch(name, *arguments, prefix=prefix, **display)

        commands = [bed := start("bedside", DEMO_CLIP, "--loop")]
        try:
            with closing(Client(rig.only_bed())) as client:
                rig.wait_for(client.poll)
            commands.append(start("view", "--duration", seconds))
            if analyze:
                commands.append(start("analyze", DEMO_CLIP, "--bedside", "--out", folder / "out"))
            failed = sum(command.wait() != 0 for command in commands[1:])
            bed.children()[0].terminate()
            failed += bed.wait() != 0
        finally:
            for command in commands:
                rig.kill(rig.family(command))
        trace = "".join(path.read_text() for path in folder.glob("*.trace"))
    found, local = outward(trace), trace.count("sa_family=AF_UNIX")
    measured = (
        f"{len(found)}, beside {local} to local sockets, in {trace.count('execve(')} programs"
    )
    name = "Calls that name a network address"
    return [
        Row(
            name, "; ".join((measured, *found[:3])), "0", met=not found and not failed and local > 0
        )
    ]


def why_not_other_user() -> str | None:
    return None if sys.platform == "linux" and os.geteuid() == 0 else "needs root on Linux"


def _reachable(paths: list[Path]) -> int:
    """How many of them another user can read or connect to."""
    if (pid := os.fork()) == 0:
        count = 0
        try:
            os.setgroups([])
            os.setgid(NOBODY)
            os.setuid(NOBODY)
            for path in paths:
                with suppress(OSError), path.open("rb"):
                    count += 1
                with suppress(OSError), socket.socket(socket.AF_UNIX) as probe:
                    probe.connect(str(path))
                    count += 1
        finally:
            os._exit(count)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def other_user() -> list[Row]:
    if reason := why_not_other_user():
        return [Row("Another user", f"not run: {reason}")]
    with (
        rig.own_home() as folder,
        rig.launched("bedside", DEMO_CLIP, "--loop", "--headless", "--patient", "P1") as bed,
        closing(Client(rig.only_bed(), pictures=True)) as client,
    ):
        rig.wait_for(client.take_picture)
        ours = [path for path in folder.rglob("*") if not path.is_dir()]
        (control := folder / "control").touch()
        control.chmod(0o644)
        reached = _reachable([control, *ours]) - 1  # -1 would mean that the probe itself is broken
        ports = sum(len(each.net_connections("inet")) for each in rig.family(bed))
    return [
        Row(
            "Files and sockets that another user can reach",
            f"{reached} of {len(ours)}",
            "0",
            met=reached == 0,
        ),
        Row("Network ports open", str(ports), "0", met=not ports),
    ]


def run() -> list[Row]:
    return [*other_user(), *traced()]
