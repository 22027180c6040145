"""Speech in sound files, and the English phrases that ship as such. `tools.voice` makes those."""

import re
from pathlib import Path

import av
import numpy as np

from hemiface.live.sound.chimes import RATE_HZ

RECORDINGS = Path(__file__).with_name("english")
_PEAK = 0.7  # with the tone at its loudest, the sum does not clip
_SILENT_SHARE, _MARGIN_S = 0.02, 0.03


def recording_path(phrase: str) -> Path:
    return RECORDINGS / f"{'-'.join(re.findall('[a-z]+', phrase.lower()))[:60]}.opus"


def read_speech(path: Path) -> np.ndarray:
    """At the mixer's rate and one loudness, without the silence before and after."""
    resampler = av.AudioResampler("flt", "mono", RATE_HZ)
    with av.open(str(path)) as container:
        frames = [*container.decode(audio=0), None]
    blocks = [out.to_ndarray()[0] for frame in frames for out in resampler.resample(frame)]
    samples = np.concatenate([np.zeros(1, np.float32), *blocks])
    if not (peak := np.abs(samples).max()):
        return samples[:0]
    loud, margin = (
        np.flatnonzero(np.abs(samples) > _SILENT_SHARE * peak),
        round(_MARGIN_S * RATE_HZ),
    )
    return samples[max(loud[0] - margin, 0) : loud[-1] + margin] * (_PEAK / peak)
