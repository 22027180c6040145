"""Episodes as BIDS has them: a table with tabs, and a sidecar that explains its columns."""

import csv
from collections.abc import Sequence
from pathlib import Path

from hemiface.lab.export.dictionary import EPISODE_COLUMNS
from hemiface.lab.export.episodes import Episode
from hemiface.private_files import legible_json, open_private
from hemiface.store.tables import cell

MISSING = "n/a"
_RENAMED = {"onset_s": "onset", "duration_s": "duration", "kind": "trial_type"}
_KINDS = {
    "involuntary": "An involuntary movement that the machine flagged",
    "movement": "A voluntary movement that the machine recognised",
    "blink": "A blink of one eye",
    "advisory": "An advisory raised at the bedside",
    "annotation": "A rater's annotation, or a step of an examination or exercise",
    "gap": "A stretch with no frames: no_pictures came, they were skipped, or there was a restart",
    "clock_step": "The computer's clock was set. The times here go on as if it had not been",
}
# BIDS readers take each line for a row, and many each tab for a cell, even inside quotes.
_ESCAPES = str.maketrans({"\\": r"\\", "\t": r"\t", "\n": r"\n", "\r": r"\r"})
_ESCAPED = r". Tabs, line breaks and backslashes are written \t, \n, \r and \\"


def write_bids(path: Path, episodes: Sequence[Episode]) -> None:
    """`path` is the table's. The sidecar goes beside it."""
    with open_private(path) as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(_RENAMED.get(name, name) for name in Episode._fields)
        for episode in episodes:
            texts = (cell(value).translate(_ESCAPES) for value in episode.cells())
            writer.writerow(f"'{text}" if text == MISSING else text or MISSING for text in texts)

    sidecar: dict[str, dict[str, object]] = {}
    for name, (unit, description, _) in EPISODE_COLUMNS.items():
        description += _ESCAPED if name in ("label", "text") else ""
        entry = sidecar[_RENAMED.get(name, name)] = {"Description": description}
        if unit:
            entry["Units"] = unit
    sidecar["trial_type"]["Levels"] = _KINDS
    path.with_suffix(".json").write_bytes(legible_json(sidecar))
