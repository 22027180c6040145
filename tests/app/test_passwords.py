"""A stream's password, given in the environment."""

import threading
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest
from typer.main import get_command

from hemiface.app.main import COMMANDS, program
from hemiface.errors import HemifaceError
from hemiface.live.capture.source import open_source
from tests.running import face_picture, started, until, write_video


def test_every_command_takes_its_source_from_the_environment():
    commands = get_command(program(COMMANDS)).commands
    found = {n: p.envvar for n, c in commands.items() for p in c.params if p.name == "source"}
    names = ("monitor", "exam", "exercise", "programme", "bedside", "delay")
    assert found == dict.fromkeys(names, "HEMIFACE_SOURCE")


@pytest.mark.parametrize(
    "command", [("monitor",), ("exam",), ("exercise", "--movement", "pucker"), ("bedside",)]
)
def test_it_is_in_no_command_line_output_or_file(command, tmp_path, run_dir, monkeypatch):
    write_video(tmp_path / "a.mkv", [face_picture()] * 45)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    lines = set()

    def ended():
        with suppress(psutil.Error):
            lines.update(" ".join(p.cmdline()) for p in (run, *run.children(recursive=True)))
        return run.poll() is not None

    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        url = f"http://me:sesame@127.0.0.1:{server.server_port}/a.mkv?pwd=sesame"
        monkeypatch.setenv("HEMIFACE_SOURCE", url)
        monkeypatch.setenv("HEMIFACE_HOME", str(tmp_path / "home"))
        with started(*command, "--headless", "--duration", 1, "--record", tmp_path / "s") as run:
            until(ended)
            said = "".join(run.communicate())
        server.shutdown()
    assert run.returncode == 0, said
    assert "http://127.0.0.1" in (tmp_path / "s" / "session.json").read_text()
    assert len(lines) > 1 and "sesame" not in " ".join((said, *lines))
    assert not [p for p in tmp_path.rglob("*") if p.is_file() and b"sesame" in p.read_bytes()]


@pytest.mark.parametrize(
    "source", ["rtsp:/me:sesame@cam/a", "me:sesame@cam", "rtsp//cam/a?pwd=sesame"]
)
def test_a_mistyped_url_is_not_repeated(source):
    with pytest.raises(HemifaceError, match="no file and no URL") as failure:
        open_source(source, False)
    assert "sesame" not in str(failure.value)
