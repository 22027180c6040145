"""Taking every frame of a video file through the analysis, a few frames at a time."""

from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from math import prod
from typing import TYPE_CHECKING

from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Result
from hemiface.tracking.face import Face
from hemiface.tracking.planes import View

if TYPE_CHECKING:
    from hemiface.face.analysis.core import Core

Timed = tuple[View, float]
Blocks = Generator[list[Timed], None, None]

_BLOCK_FRAMES, _BLOCK_PIXELS = 24, 20_000_000


def analysed(
    core: "Core", frames: Iterator[Timed], cores: int
) -> Generator[tuple[View, float, Face | None, Result], None, None]:
    """With several cores, the next frames are decoded meanwhile, so close this before the video. A
    fault in the file is raised after the frames before it."""
    with closing(_ahead(_blocks(frames)) if cores > 1 else _blocks(frames)) as blocks:
        for block in blocks:
            for frame, found in zip(block, core.process_all(block), strict=True):
                yield *frame, *found


def _blocks(frames: Iterator[Timed]) -> Blocks:
    block: list[Timed] = []
    try:
        for frame in frames:
            block.append(frame)
            if len(block) >= min(_BLOCK_FRAMES, _BLOCK_PIXELS / prod(frame[0].shape[:2])):
                yield block
                block = []
    except HemifaceError:
        yield block
        raise
    yield block


def _ahead(blocks: Blocks) -> Blocks:
    """Only the decoder runs free of Python's lock for long enough to be worth a thread."""
    with ThreadPoolExecutor(1) as helper:
        coming = helper.submit(next, blocks, None)
        while (block := coming.result()) is not None:
            coming = helper.submit(next, blocks, None)
            yield block
