"""Leading a patient through a protocol, at their own pace. A step function with no clock."""

from math import inf, isnan, nan
from typing import Literal

from msgspec import Struct

from hemiface.clinic.logic.protocol import Protocol
from hemiface.face.account.account import Account
from hemiface.face.account.takes import Take, TakeOutcome, least_s, outcome, strength
from hemiface.face.measures.values import Measures
from hemiface.vocabulary import REGIONS, SIDES, Movement, Status

Phase = Literal["framing", "ask", "hold", "relax", "finished"]

_FRAMED_S = 0.5
# A patient who cannot be framed well, as with an eye patch, is still examined after this long.
_FRAMING_PATIENCE_S = 6.0
_FACING_DEG = 15.0
_WAIT_S = 6.0  # to read the prompt and begin
_ANSWER_S = 4.0  # to begin after hearing it
# A share of the least effort, so that a face wavering about that limit is still holding.
_RELEASE_SHARE = 0.7
_LET_GO_S = 0.3
_RELAXED_S, _RELAX_PATIENCE_S = 0.5, 4.0


# Why the face is not framed well: a status, or where the head should go.
Framing = Status | Literal["eye_covered", "turn_left", "turn_right", "lower_chin", "lift_chin"]


class Prompt(Struct, frozen=True):
    phase: Phase = "framing"
    movement: Movement = "rest"
    held: float = 0.0  # the share of the hold that is done
    again: bool = False  # the first attempt failed
    framing: Framing = "ok"
    advice: str = ""  # `framing` in the patient's words, which the mode fills in


def framing_of(measures: Measures) -> Framing:
    """Why the face is not framed well. A covered eye is reported last, since the cover will stay. A
    pad hides that brow too."""
    if measures.status != "ok":
        return measures.status
    covered = [side for side in SIDES if measures.seen(side, "eye") == "covered"]
    for side in SIDES:
        for region in ("mouth",) if side in covered else REGIONS:
            if (status := measures.seen(side, region)) != "ok":
                return status
    if abs(measures.pose.yaw_deg) > _FACING_DEG:
        return "turn_right" if measures.pose.yaw_deg > 0 else "turn_left"
    if abs(measures.pose.pitch_deg) > _FACING_DEG:
        return "lower_chin" if measures.pose.pitch_deg > 0 else "lift_chin"
    return "eye_covered" if covered else "ok"


class Guide:
    """It keeps the pace, and asks the account what was shown. A pose that fails or is small is
    asked for once more, and any can be redone.

    With `live` off nobody can read the prompts, as in a recording. It then only follows along,
    waiting for each pose for as long as that takes.
    """

    def __init__(self, protocol: Protocol, live: bool = True) -> None:
        self.prompt = Prompt()
        self.talking = False  # while a voice is still asking, the patient is not hurried on
        self.takes: dict[Movement, Take] = {}
        self._holds_s = {pose.movement: pose.hold_s for pose in protocol.poses}
        self._live = live
        self._queue = list(protocol.movements)
        self._failed: set[Movement] = set()
        self._phase: Phase = "framing"
        self._movement: Movement = "rest"
        self._rest_asked = False
        self._hidden = Measures()  # the last frame that did not show this pose's region
        self._hidden_lead = 0  # how many more such frames there were than others
        self._t_s = self._onset_s = self._talked_s = 0.0
        # When the phase began, and when what it waits for was last untrue.
        self._since_s = self._unmet_s = inf

    def outcome(self, movement: Movement) -> TakeOutcome:
        return outcome(self.takes.get(movement), self._rest)

    def step(self, account: Account) -> Prompt:
        """After the account's own step."""
        t_s = self._t_s = account.t_s
        self._since_s, self._unmet_s = min(self._since_s, t_s), min(self._unmet_s, t_s)
        framing, effort = framing_of(account.measures), self._effort(account)
        self._talked_s = t_s if self.talking else self._talked_s
        self._hidden_lead += 1 if isnan(effort) else -1
        if isnan(effort):
            self._hidden = account.measures
        match self._phase:
            case "framing":
                self._frame(account.measures, framing)
            case "ask":
                self._ask(account, effort)
            case "hold":
                self._hold(account, effort)
            case "relax":
                relaxed = self._lasted_s(not effort >= 1) >= _RELAXED_S
                if (relaxed or t_s - self._since_s >= _RELAX_PATIENCE_S) and not self.talking:
                    self._next()
        self._show(framing)
        return self.prompt

    def redo(self, movement: Movement) -> None:
        """Ask for it next. Its earlier take stays unless the new one succeeds."""
        under_way = [self._movement] if self._phase in ("ask", "hold") else []
        self._queue = list(dict.fromkeys([movement, *under_way, *self._queue]))
        self._failed.discard(movement)
        if self._phase != "framing" and "rest" in self.takes:
            self._next()
        else:
            self._queue.sort(key=lambda queued: queued != "rest")
            self._enter("framing")
        self._show()

    def skip(self) -> None:
        """Give up the pose under way, or begin with the framing as it is."""
        if self._phase in ("ask", "hold") and self._movement == "rest" and "rest" not in self.takes:
            return
        self._next()
        self._show()

    @property
    def _rest(self) -> Measures:
        return self.takes["rest"].peak if "rest" in self.takes else Measures()

    def _effort(self, account: Account) -> float:
        if self._movement == "rest":
            return 0.0 if account.measures.status == "ok" else nan
        effort = strength(self._movement, account.motion)
        return effort if isnan(effort) or account.answers(self._movement) else 0.0

    def _frame(self, measures: Measures, framing: Framing) -> None:
        if measures.status != "ok":
            self._since_s = self._t_s
        patience_s = _FRAMING_PATIENCE_S if self._live else _FRAMED_S
        framed = self._lasted_s(framing == "ok") >= _FRAMED_S
        if (framed or self._t_s - self._since_s >= patience_s) and not self.talking:
            self._next()

    def _ask(self, account: Account, effort: float) -> None:
        if effort >= 1:
            self._phase, self._unmet_s = "hold", self._t_s
            self._onset_s, self._hidden_lead = self._t_s, 0
        elif self._live and self._t_s >= max(self._since_s + _WAIT_S, self._talked_s + _ANSWER_S):
            self._close(account)

    def _hold(self, account: Account, effort: float) -> None:
        if self._movement == "rest" and self._live and not self._rest_asked:
            if self.talking:  # they have not yet heard that they should relax
                self._onset_s = self._t_s
                return
            account.retake_rest()
            self._rest_asked = True
        held_s = self._t_s - self._onset_s
        slack = isnan(effort) or effort < _RELEASE_SHARE
        slack_s = self._lasted_s(slack and self._movement not in ("rest", "sentence"))
        if slack_s >= _LET_GO_S and held_s - slack_s < least_s(self._movement):  # a blink or twitch
            self._phase = "ask"
        elif slack_s >= _LET_GO_S or held_s >= self._holds_s[self._movement]:
            unsettled = self._movement == "rest" and account.rest is None and held_s < _WAIT_S
            if not unsettled:
                self._close(account)

    def _take(self, account: Account) -> Take:
        movement = self._movement
        if self._hidden_lead > 0:
            # The face was seen only in glimpses, which may all have missed the movement.
            return Take.still(movement, self._hidden, self._t_s)
        if movement == "rest":
            return account.rest_take() or Take.still("rest", account.measures, self._t_s)
        unmoved = Take.still(movement, self._rest, self._t_s)
        return account.prompted_take(movement, self._since_s) or unmoved

    def _close(self, account: Account) -> None:
        movement, take = self._movement, self._take(account)
        succeeded = outcome(take, self._rest) == "done"
        if movement == "rest":
            succeeded &= account.rest is not None
            full = succeeded
        else:
            full = succeeded and strength(movement, take.motion(self._rest)) >= 1
        if succeeded or self.outcome(movement) != "done":
            self.takes[movement] = take
        # Nothing can be measured without rest, so that is asked for until it succeeds.
        if not full and (movement not in self._failed or movement == "rest"):
            self._failed.add(movement)
            self._queue.insert(0, movement)
        if movement != "rest":
            self._enter("relax")
        elif succeeded:
            self._next()
        else:
            self._enter("framing")

    def _next(self) -> None:
        if not self._queue:
            self._enter("finished")
            return
        self._movement = self._queue.pop(0)
        self._enter("hold" if self._movement == "rest" else "ask")

    def _enter(self, phase: Phase) -> None:
        self._phase, self._hidden_lead, self._rest_asked = phase, 0, False
        self._since_s = self._unmet_s = self._onset_s = self._t_s

    def _lasted_s(self, true: bool) -> float:
        if not true:
            self._unmet_s = self._t_s
        return self._t_s - self._unmet_s

    def _show(self, framing: Framing = "ok") -> None:
        phase, movement = self._phase, self._movement
        held = (self._t_s - self._onset_s) / self._holds_s[movement] if phase == "hold" else 0.0
        again = movement in self._failed and phase == "ask"
        framing = "ok" if phase == "finished" else framing
        self.prompt = Prompt(phase, movement, round(min(held, 1.0), 2), again, framing)
