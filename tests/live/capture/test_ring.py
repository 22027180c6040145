import multiprocessing
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from hemiface.live.capture import ring as rings
from hemiface.live.capture.frame import Frame
from hemiface.live.capture.ring import Ring


def frame(seq):
    """Filled with its own number, in a size that keeps changing."""
    return Frame(np.full((200 + seq % 3, 320, 3), seq % 251, np.uint8), seq, seq / 30, 0.0)


def tear(reader, pipe):
    torn, seqs = 0, []
    while len(seqs) < 60:
        if taken := reader.take(1):
            time.sleep(0.002)  # the writer goes round many times meanwhile
            torn += not np.array_equal(taken.picture, frame(taken.seq).picture)
            seqs.append(taken.seq)
    pipe.send((torn, seqs))


def test_readers_in_other_processes_never_get_a_torn_frame():
    context = multiprocessing.get_context("spawn")
    ring = Ring(readers=2)
    pipes = [context.Pipe() for _ in ring.readers]
    children = [
        context.Process(target=tear, args=(reader, theirs))
        for reader, (_, theirs) in zip(ring.readers, pipes, strict=True)
    ]
    for child in children:
        child.start()
    seq = 0
    while any(child.is_alive() for child in children):
        ring.write(frame(seq))
        seq += 1
    for ours, _ in pipes:
        assert ours.poll()
        torn, seqs = ours.recv()
        assert torn == 0
        assert seqs == sorted(set(seqs))
        assert seqs[-1] - seqs[0] > len(seqs), "the writer should have overtaken the reader"


def test_a_stuck_reader_keeps_its_frame_then_gets_the_newest_then_the_end():
    ring = Ring()
    (reader,) = ring.readers
    assert reader.take(0.01) is None
    ring.write(frame(0))
    held = reader.take(10)
    for seq in range(1, 100):
        ring.write(frame(seq))
    assert not held.picture.any()
    ring.end()
    assert reader.take(10).seq == 99
    with pytest.raises(EOFError):
        reader.take(10)


@pytest.mark.skipif(sys.platform != "linux", reason="looks at Linux's descriptors")
def test_the_memory_used_on_macos_has_no_name_and_is_no_temporary_file(monkeypatch):
    monkeypatch.setattr(rings, "sys", SimpleNamespace(platform="darwin"))
    memory = rings._nameless_memory(4096)
    target = str(Path(f"/proc/self/fd/{memory.fd}").readlink())
    assert target.startswith("/dev/shm/hemiface-") and target.endswith("(deleted)")
