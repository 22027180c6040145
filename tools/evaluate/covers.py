"""Whether what is covered goes unmeasured, and what is clear is measured, on draped heads."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

import numpy as np

from hemiface.tracking.tracker import Tracker
from hemiface.vocabulary import SIDES
from tools.bench.table import Row, print_table
from tools.evaluate.errors import sittings
from tools.simulate import NINE_POSES, Occluder, heads, still
from tools.simulate.scene import OccluderKind

_LEAST_UNMEASURED, _MOST_REFUSED = 0.95, 0.02


def run(sitters: Sequence[str] = ()) -> list[Row]:
    """Each cover arrives in a video, in good and in poor pictures. A lost face is a refusal."""
    tracker = Tracker("cpu")
    covered: dict[str, list[bool]] = defaultdict(list)
    clear: dict[str, list[bool]] = defaultdict(list)
    for number, (patient, scene) in enumerate(sittings(sitters or heads("test", "draped"))):
        side, bare = SIDES[number // 4 % 2], still(patient, "rest", scene).picture
        movement = NINE_POSES[number % len(NINE_POSES)]
        frames = {"nothing": still(patient, movement, scene)} | {
            kind: still(patient, "rest", replace(scene, occluders=(Occluder(kind, side),)))
            for kind in get_args(OccluderKind)
        }
        tracker.reset()
        for step, (kind, (picture, truth)) in enumerate(frames.items()):
            tracker.track(bare, step)
            face = tracker.track(picture, step + 0.5)
            refused = np.array(face.sight) != "ok" if face else np.ones((2, 3), bool)
            hidden = np.array(truth.sight) != "ok"
            covered[kind] += refused[hidden].tolist()
            clear[kind] += refused[~hidden].tolist()

    table = []
    for kind, refusals in clear.items():
        measured = f"{np.mean(refusals):.1%} of {len(refusals)} clear regions refused"
        if covered[kind]:
            share = float(np.mean(covered[kind]))
            measured = f"{share:.1%} of {len(covered[kind])} unmeasured; {measured}"
            table.append(Row(kind, measured, "95% unmeasured", met=share >= _LEAST_UNMEASURED))
        else:
            table.append(Row(kind, measured))
    share = float(np.concatenate([*clear.values()]).mean())
    return [*table, Row("clear regions refused", f"{share:.1%}", "2%", met=share < _MOST_REFUSED)]


if __name__ == "__main__":
    print_table("Covers, simulated", run())
