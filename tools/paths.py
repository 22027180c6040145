"""Where the tools find their data and keep what they can make again."""

import os
from pathlib import Path

from platformdirs import user_cache_path

REPO = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("HEMIFACE_SHARED", REPO.parent / "shared" / "data"))


def cache_dir(name: str) -> Path:
    """A folder outside the repository for renders, traces and training sets."""
    path = user_cache_path("hemiface-tools") / name
    path.mkdir(parents=True, exist_ok=True)
    return path
