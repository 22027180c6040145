"""Commands in this process, on any of several computers."""

import json
import shlex

import pytest

from hemiface.app.main import run
from hemiface.store.packs import passphrase


@pytest.fixture
def on(tmp_path, monkeypatch, capfd):
    """`on("a", "patient --patient P1")` runs a command there, and stays there."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HEMIFACE_PASSPHRASE", "sample")
    monkeypatch.setitem(passphrase._SCRYPT, "n", 2)

    def command(computer, line="", *paths):
        monkeypatch.setenv("HEMIFACE_HOME", str(tmp_path / computer))
        capfd.readouterr()
        if line:
            assert not run([*shlex.split(line), *map(str, paths)])
        printed = capfd.readouterr().out
        return json.loads(printed) if "--json" in line else printed

    return command


def send(on, sender, receiver, what="", how=""):
    on(sender, f"pack --out sent.hemiface --overwrite {what}")
    return on(receiver, f"unpack sent.hemiface {how}")


def exchange(on, what=""):
    return send(on, "a", "b", what) + send(on, "b", "a", what)


def on_disk(folder):
    return b"".join(
        bytes(path.relative_to(folder)) + (path.read_bytes() if path.is_file() else b"")
        for path in sorted(folder.rglob("*"))
    )
