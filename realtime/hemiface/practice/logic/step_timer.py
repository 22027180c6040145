"""The clock of a timed step. It runs whether or not the face is seen: hands hide it in massage."""

INTRODUCTION_S = 5.0  # to take in what comes next
_DONE_SHARE = 0.8  # a step that is left after this much of its time counts as done


class StepTimer:
    def __init__(self, duration_s: float) -> None:
        self.duration_s = duration_s
        self.spent_s = self._introduced_s = 0.0

    @property
    def left_s(self) -> float:
        return self.duration_s - self.spent_s

    @property
    def nearly_over(self) -> bool:
        return self.spent_s >= _DONE_SHARE * self.duration_s

    def step(self, elapsed_s: float, talking: bool) -> None:
        """The time starts once the step has been explained."""
        if self.spent_s or (self._introduced_s >= INTRODUCTION_S and not talking):
            self.spent_s = min(self.spent_s + elapsed_s, self.duration_s)
        else:
            self._introduced_s += elapsed_s
