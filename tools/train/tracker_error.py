"""How the tracker distorts the features, so that patients who were never rendered can teach too.

Rendering and tracking a patient costs a hundred times more than taking their true points.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class TrackerError:
    """Each feature is a line through its true value, plus noise that the features share."""

    slope: NDArray
    offset: NDArray
    covariance: NDArray

    @classmethod
    def between(cls, true: NDArray, tracked: NDArray) -> "TrackerError":
        true, tracked = (np.where(np.isnan(true + tracked), np.nan, x) for x in (true, tracked))
        means = [np.nanmean(each, axis=0) for each in (true, tracked)]
        x, y = np.nan_to_num(true - means[0]), np.nan_to_num(tracked - means[1])
        slope = (x * y).sum(axis=0) / ((x * x).sum(axis=0) + 1e-9)
        return cls(slope, means[1] - slope * means[0], np.cov((y - slope * x).T))

    def added_to(self, true: NDArray, rng: np.random.Generator) -> NDArray:
        noise = rng.multivariate_normal(self.offset, self.covariance, true.shape[:-1])
        return true * self.slope + noise
