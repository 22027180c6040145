"""Train the tracker and write models/tracker.onnx: `python -m tools.train.tracker`.

Each stage keeps its result in the tools' cache, and goes on from there if it is started again. On a
large machine, run `eye`, `mouth` and `head` side by side.
"""

import argparse
from functools import partial

from hemiface.tracking.patches import SHEET
from tools.paths import cache_dir
from tools.train.learning import learn
from tools.train.tracker.fit import loss
from tools.train.tracker.network import PatchNetwork
from tools.train.tracker.samples import supply
from tools.train.tracker.simulated_faces import portraits
from tools.train.tracker.sources import cached, sources

_STAGES = ("faces", *(patch.name for patch in SHEET), "export")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stages", nargs="*", default=_STAGES, help=", ".join(_STAGES))
    parser.add_argument("--minutes", type=float, default=20, help="for each network, on a GPU")
    arguments = parser.parse_args()
    if "faces" in arguments.stages:
        sources()
        cached("portraits", portraits)
    for patch in SHEET:
        if patch.name in arguments.stages:
            network = PatchNetwork(patch)
            learn(
                network,
                partial(supply, patch, sources(), cached("portraits", portraits), size=32),
                partial(loss, network, patch),
                cache_dir("tracker") / f"{patch.name}.pt",
                arguments.minutes,
            )
    if "export" in arguments.stages:
        from tools.train.tracker.export import export  # Learning needs none of what it imports.

        export()


if __name__ == "__main__":
    main()
