"""A backup packed and restored whole, and killed on the way: python -m tools.bench.pack [--mb 2000]

The commands run as users run them. The data folder is made up: a few long videos of random bytes,
which nothing could compress, among many small sessions. It needs four times its size on the disk.
"""

import argparse
import hashlib
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from tools.bench.table import Row, print_table
from tools.samples.practice_weeks import write_weeks

SIZE_MB, TARGET_MB, KILLS = 2000, 300, 5
_SITTINGS, _MB_A_PATIENT = 10, 100


def make_clinic(folder: Path, size_mb: int) -> None:
    patients = max(size_mb // _MB_A_PATIENT, 2)
    with patch.dict(os.environ, HEMIFACE_HOME=str(folder)):
        for number in range(patients):
            # Half of it all is one file, so that holding any one file in memory would show.
            video_mb = size_mb // 2 // (patients - 1 if number else 1)
            with (write_weeks(f"P{number}", _SITTINGS)[0] / "video.mkv").open("wb") as video:
                for _ in range(video_mb):
                    video.write(os.urandom(1 << 20))


def digests(folder: Path) -> dict[Path, str]:
    """Of all but the hidden folder in which a killed run was working, and the lock."""
    found = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder)
        if path.is_file() and not name.parts[0].startswith((".", "open")):
            with path.open("rb") as file:
                found[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return found


def command(home: Path, *arguments: object, kill_s: float | None = None) -> tuple[float, float]:
    """Its seconds, and the most memory that it held, in MB."""
    environment = {**os.environ, "HEMIFACE_HOME": str(home), "HEMIFACE_PASSPHRASE": "123 456"}
    program = [sys.executable, "-m", "hemiface", *map(str, arguments)]
    start_s = time.monotonic()
    with subprocess.Popen(program, env=environment, stdout=subprocess.DEVNULL) as process:
        if kill_s is not None:
            time.sleep(kill_s)
            process.kill()
            return kill_s, 0.0
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed.")
    return time.monotonic() - start_s, usage.ru_maxrss / (
        1e6 if sys.platform == "darwin" else 976.6
    )


def run(size_mb: int = SIZE_MB, kills: int = KILLS) -> list[Row]:
    with TemporaryDirectory() as name:
        clinic, restored, file = (Path(name, each) for each in ("clinic", "restored", "a.hemiface"))
        make_clinic(clinic, size_mb)
        before = digests(clinic)
        packing = ("pack", "--out", file, "--overwrite")
        costs = {"Pack": command(clinic, *packing), "Unpack": command(restored, "unpack", file)}
        whole, unharmed, rng = digests(restored) == before, 0, random.Random(0)
        for _ in range(kills):
            shutil.rmtree(restored)
            command(clinic, *packing, kill_s=rng.uniform(0.2, 1) * costs["Pack"][0])
            command(restored, "unpack", file, kill_s=rng.uniform(0.2, 1) * costs["Unpack"][0])
            sound = digests(clinic) == before and digests(restored).items() <= before.items()
            command(restored, "unpack", file)
            unharmed += sound and digests(restored) == before and not list(restored.glob(".*"))
        size = f"{file.stat().st_size / 1e6:.0f} MB in {len(before)} files"
    return [
        Row("Backup restored whole", size, "yes", met=whole),
        *(Row(f"{name}, time", f"{seconds:.1f} s") for name, (seconds, _) in costs.items()),
        *(
            Row(f"{name}, peak memory", f"{mb:.0f} MB", f"{TARGET_MB} MB", met=mb < TARGET_MB)
            for name, (_, mb) in costs.items()
        ),
        Row(
            "Nothing lost after a kill of each",
            f"{unharmed} of {kills}",
            "all",
            met=unharmed == kills,
        ),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mb", type=int, default=SIZE_MB, help="the size of the data folder")
    parser.add_argument("--kills", type=int, default=KILLS)
    options = parser.parse_args()
    print_table("Packs", run(options.mb, options.kills))
