"""The set-up, on a package and an apt source of our own."""

import os
import shutil
import subprocess
import venv
from types import SimpleNamespace

import pytest

from tools.install import apt, builds, environment, needs, system

ASK = """
import ctypes, ctypes.util
print(ctypes.CDLL(ctypes.util.find_library("hemitest")).answer(), input())
"""


def build_package(source, name, depends="", library=None):
    (tree := source / name / "DEBIAN").mkdir(parents=True, mode=0o755)
    tree.chmod(0o755)
    control = f"Package: {name}\nVersion: 1\nArchitecture: all\nDepends: {depends}\n"
    control += "Maintainer: none\nDescription: for a test\n"
    (tree / "control").write_text(control)
    if library:
        (folder := tree.parent / "usr/lib/any-linux-gnu").mkdir(parents=True)
        shutil.copy(library, folder / "libhemitest.so.1")
    subprocess.run(["dpkg-deb", "--build", tree.parent], check=True, capture_output=True)
    size = (source / f"{name}.deb").stat().st_size
    digest = subprocess.check_output(["sha256sum", source / f"{name}.deb"], text=True)[:64]
    return f"{control}Filename: ./{name}.deb\nSize: {size}\nSHA256: {digest}\n"


@pytest.fixture
def checkout(tmp_path, monkeypatch, compile_library):
    """One on a system that lacks the package `hemitest`, whose dependency holds a library."""
    if not apt.is_present():
        pytest.skip("needs apt")
    source, checkout = tmp_path / "source", tmp_path / "my checkout é"
    library = compile_library("int answer(void) { return 42; }")
    entries = (
        build_package(source, "hemitest", "libhemitest1, dpkg"),
        build_package(source, "libhemitest1", "dpkg", library),
    )
    (source / "Packages").write_text("\n".join(entries))
    (source / "list").write_text(f"deb [trusted=yes] copy:{source} ./\n")
    (source / "apt.conf").write_text(
        f'Dir::Etc::sourcelist "{source}/list"; Dir::Etc::sourceparts "{source}/none";'
        f'APT::Update::Post-Invoke {{ "touch {source}/hook"; }};\n'
    )
    monkeypatch.setenv("APT_CONFIG", str(source / "apt.conf"))
    venv.create(checkout / ".venv", symlinks=True)
    monkeypatch.setattr(apt, "_FOLDER", checkout / ".tools/apt")
    monkeypatch.setattr(system, "VENV", checkout / ".venv")
    monkeypatch.setattr(system, "ROOT", checkout / ".tools/system")
    monkeypatch.setattr(needs, "missing", lambda _: [("hemitest", "hemitest-libs")])
    return checkout


def ask(checkout):
    command = [checkout / ".venv/bin/python", "-c", ASK]
    variables = {"PATH": os.defpath}
    return subprocess.run(command, input="kept", capture_output=True, text=True, env=variables)


def test_a_missing_library_is_unpacked_once_and_used_until_the_system_has_it(
    checkout, monkeypatch, capsys, tmp_path
):
    system.provide(tests=False)
    assert ask(checkout).stdout == "42 kept\n"
    assert "hemitest" not in apt.installed() and not (tmp_path / "source/hook").exists()
    system.provide(tests=False)
    assert capsys.readouterr().err.count("Unpacking") == 1

    monkeypatch.setattr(needs, "missing", lambda _: [])
    monkeypatch.setattr(apt, "installed", lambda: {"hemitest", "libhemitest1"})
    system.provide(tests=False)
    assert not system.ROOT.exists() and "AttributeError" in ask(checkout).stderr


@pytest.mark.parametrize(
    ("has_apt", "advice"), [(True, "apt-get install hemitest"), (False, "install hemitest-libs")]
)
def test_what_cannot_be_fetched_is_named_and_stops_nothing(
    checkout, tmp_path, monkeypatch, capsys, has_apt, advice
):
    (tmp_path / "source/Packages").unlink()
    monkeypatch.setattr(apt, "is_present", lambda: has_apt)
    system.provide(tests=False)
    assert capsys.readouterr().err.endswith(advice + "\n")


@pytest.mark.parametrize("gpu", [False, True])
def test_the_gpus_wheel_is_left_out_only_without_a_gpu(monkeypatch, gpu):
    monkeypatch.setattr(environment, "_has_gpu_wheel", lambda: True)
    chosen = environment.substitutes(gpu)
    assert chosen["opencv-contrib-python"].startswith("opencv-python-headless==4.")
    assert chosen.get("onnxruntime-gpu", "").startswith("onnxruntime==1.") != gpu


@pytest.mark.parametrize(
    ("name", "machine", "version", "expected"),
    [
        ("linux", "x86_64", "2.36", "--constraints"),
        ("linux", "x86_64", "2.31", "--only-binary"),
        ("linux", "aarch64", "2.36", "--only-binary"),
        ("linux", "x86_64", "2.17", "glibc 2.28 or later"),
        ("linux", "x86_64", "", "glibc 2.28 or later"),
        ("darwin", "arm64", "23.6.0", "--constraints"),
        ("darwin", "arm64", "22.6.0", "macOS 14 or later"),
        ("darwin", "x86_64", "22.6.0", "--only-binary"),
        ("win32", "AMD64", "10", "--constraints"),
        ("win32", "ARM64", "10", "no builds for win32 on ARM64"),
    ],
)
def test_a_system_gets_the_pins_or_the_newest_builds_or_is_told_what_it_needs(
    tmp_path, monkeypatch, name, machine, version, expected
):
    libc = ("glibc" if version else "", version)
    told = SimpleNamespace(machine=lambda: machine, libc_ver=lambda: libc, release=lambda: version)
    monkeypatch.setattr(builds, "platform", told)
    monkeypatch.setattr(builds, "sys", SimpleNamespace(platform=name))
    for file in ("pyproject.toml", "requirements/dev.txt"):
        shutil.copy(environment.REPO / file, tmp_path)
    monkeypatch.setattr(environment, "_PINS", tmp_path / "dev.txt")
    for folder in ("REPO", "TOOLS", "VENV"):
        monkeypatch.setattr(environment, folder, tmp_path)
    monkeypatch.setattr(environment, "_STAMP", tmp_path / "installed")
    monkeypatch.setattr(environment, "install_uv", lambda: None)
    asked = []
    monkeypatch.setattr(environment, "_uv", lambda *words: asked.extend(words))
    if expected.startswith("--"):
        environment.install(set())
        assert expected in asked
    else:
        with pytest.raises(SystemExit, match=expected):
            environment.install(set())
        assert not asked
