"""A display of our own, with software OpenGL, for benchmarks, screenshots and tests."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile


@contextmanager
def virtual_display(size: str = "1366x768") -> Iterator[dict[str, str]]:
    """Starts Xvfb, and gives the environment variables that lead to it."""
    ours, theirs = os.pipe()
    command = ["Xvfb", "-displayfd", str(theirs), "-screen", "0", f"{size}x24", "-noreset"]
    if keyboards := os.environ.get("XKB_CONFIG_ROOT"):  # as when they were unpacked by the set-up
        command += ["-xkbdir", keyboards]
    with (
        TemporaryFile("w+") as log,
        subprocess.Popen(command, pass_fds=[theirs], stderr=log) as server,
    ):
        os.close(theirs)
        try:
            with os.fdopen(ours) as pipe:
                number = pipe.readline().strip()  # it takes a free one, so several can run
            if not number:
                log.seek(0)
                raise RuntimeError(f"Xvfb did not start: {log.read()}")
            yield {"DISPLAY": f":{number}", "QT_QPA_PLATFORM": "xcb"}
        finally:
            server.terminate()
