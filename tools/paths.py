"""Where the tools find their data and keep what they can make again."""

import os
from pathlib import Path

from platformdirs import user_cache_path

REPO = Path(__file__).resolve().parent.parent
_BESIDE, _FETCHED = REPO.parent / "shared" / "data", REPO / ".data"  # `make data` fills the second
DATA = Path(os.environ.get("HEMIFACE_SHARED", _BESIDE if _BESIDE.is_dir() else _FETCHED))
# Copies of real people's photos and video: docs/accuracy.md says what goes where.
REAL = Path(os.environ.get("HEMIFACE_REAL", REPO.parent / "real"))


def cache_dir(name: str) -> Path:
    """A folder outside the repository for renders, traces and training sets."""
    path = user_cache_path("hemiface-tools") / name
    path.mkdir(parents=True, exist_ok=True)
    return path
