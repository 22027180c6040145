import av

from hemiface.assets import DEMO_CLIP
from tools.simulate import demo, heads
from tools.simulate.video import write_events


def test_the_bundled_clip_is_small_and_its_truth_is_current(tmp_path):
    assert (demo.PATIENT.side, demo.PATIENT.grade) == ("left", 3)
    assert demo.PATIENT.head in heads("train")
    assert DEMO_CLIP.stat().st_size < 2_000_000
    with av.open(str(DEMO_CLIP)) as container:
        assert container.streams.video[0].frames == 30 * demo.script().duration_s
    write_events(tmp_path / "truth.json", demo.PATIENT, demo.script())
    assert (tmp_path / "truth.json").read_text() == DEMO_CLIP.with_suffix(".json").read_text()
