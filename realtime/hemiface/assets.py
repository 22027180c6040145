"""Files that ship with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

DEMO_CLIP = _PACKAGE / "demo" / "patient.mp4"

# A wheel carries the models inside the package; a checkout keeps them at its top.
MODELS = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parents[1] / "models"
