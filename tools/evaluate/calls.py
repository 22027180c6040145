"""False alarms of the checks for calls, on real footage in which nothing of the kind happens.

`python -m tools.evaluate.calls [SECONDS]` reads every frame, or those of each clip's first seconds.
It also counts the costly steps, which should be rare.
"""

import math
import sys
from collections import Counter
from contextlib import closing
from itertools import takewhile
from unittest.mock import patch

from hemiface.face.analysis import mirroring
from hemiface.face.analysis.core import Core
from hemiface.live.capture.video import Video
from hemiface.tracking.other_faces import OtherFaces
from tools.scorecard.data import clips


def main(seconds: float = math.inf) -> None:
    core, counts = Core(device="cpu"), Counter[str]()
    with (
        patch.object(mirroring, "skin_crop", wraps=mirroring.skin_crop) as looks,
        patch.object(OtherFaces, "note", autospec=True, side_effect=OtherFaces.note) as searches,
    ):
        for clip in clips():
            core.reset()
            with closing(Video.from_file(clip.path)) as video:
                frames = takewhile(lambda frame: frame[1] < seconds, video)
                faces = [core.process(picture, t_s)[0] for picture, t_s in frames]
            seen = [face for face in faces if face]
            found = {
                "clips with several faces": any(face.faces > 1 for face in seen),
                "clips with a change of mirroring": any(face.mirror_changes for face in seen),
                "clips with a stall": any(face.frozen for face in seen),
            }
            if any(found.values()):
                print(clip.name, found)
            counts.update({"clips": 1, "frames": len(faces), **found})
            counts.update({"looks at the skin": looks.call_count, "searches": searches.call_count})
            looks.reset_mock()  # which holds the pictures
            searches.reset_mock()
    for name, count in counts.items():
        print(f"{name}: {int(count)}")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:2]))
