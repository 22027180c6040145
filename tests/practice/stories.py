"""Repetitions told as measures, with no face behind them."""

import numpy as np
from msgspec.structs import replace

from hemiface.face.account.account import Account
from hemiface.face.measures.measurer import FaceMeasurer
from hemiface.face.measures.values import Measures
from hemiface.practice.logic.coach import Coach
from hemiface.practice.logic.programme import Programme
from hemiface.vocabulary import REGIONS, SIDES
from tests.faces import film, shape

REST = FaceMeasurer(63).measure(film(shape()))
FPS = 20
STILL = (0, 0)


def face(
    pucker=STILL,
    eye=STILL,
    up=STILL,
    brow=STILL,
    smile=STILL,
    lips=STILL,
    snarl=STILL,
    pitch=0.0,
    hidden=(),
):
    """Pairs are (left, right) in mm. A nod slides the corners, as it does when tracked.

    `hidden` holds regions, or such as "left eye".
    """

    def covered(region, n):
        return region in hidden or f"{SIDES[n]} {region}" in hidden

    def side(rest, n):
        moved = {
            "brow": {"brow_mm": rest.brow_mm + brow[n]},
            "eye": {"fissure_mm": max(rest.fissure_mm - eye[n], 0)},
            "mouth": {
                "corner_mm": rest.corner_mm + up[n] + 0.77 * smile[n] + 0.3 * pitch,
                "corner_out_mm": rest.corner_out_mm - pucker[n] + 0.64 * smile[n],
                "dental_show_mm": rest.dental_show_mm + max(lips[n], 0),
                "upper_lip_mm": rest.upper_lip_mm + snarl[n],
            },
        }
        fields = {
            name: np.nan if covered(region, n) else float(mm)
            for region, named in moved.items()
            for name, mm in named.items()
        }
        return replace(rest, **fields)

    sight = tuple(tuple("covered" if covered(r, n) else "ok" for r in REGIONS) for n in (0, 1))
    pose = replace(REST.pose, pitch_deg=REST.pose.pitch_deg + pitch)
    sides = {"left": side(REST.left, 0), "right": side(REST.right, 1)}
    return replace(REST, sight=sight, pose=pose, **sides)


def rest(seconds=1.5, **more):
    return seconds, more


def pucker(seconds=2.3, mm=3.0, **more):
    return seconds, {"pucker": (mm, mm), **more}


def story(beats, ramp_s=0.3, sway_deg=0.0):
    """(t_s, measures) for beats of (seconds, arguments of `face`); None is no face."""
    rng = np.random.default_rng(0)
    start_s, frame, before = 0.0, 0, {}
    for seconds, arguments in beats:
        goal = dict(arguments or {})
        hidden = goal.pop("hidden", ())
        while (t_s := frame / FPS) < start_s + seconds:
            share = min((t_s - start_s) / min(ramp_s, seconds / 2), 1.0)
            now = {
                name: np.multiply(before.get(name, 0), 1 - share)
                + np.multiply(goal.get(name, 0), share)
                + rng.normal(0, 0.08, 2)
                for name in ("pucker", "eye", "up", "brow", "smile", "lips", "snarl")
            }
            pitch = sway_deg * np.sin(1.3 * t_s)
            yield t_s, Measures() if arguments is None else face(**now, pitch=pitch, hidden=hidden)
            frame += 1
        start_s, before = start_s + seconds, before if arguments is None else goal


class Coached(Coach):
    """A coach with an account of its own, which is told measures."""

    def __init__(self, programme):
        super().__init__(programme)
        self.account = Account()

    def see(self, measures, t_s, affected=None):
        if affected != self.account.given:
            self.account = Account(affected)
        self.account.step(measures, t_s)
        return self.step(self.account, t_s, affected)


def play(exercise, *beats, affected="left", prescribed=True, **telling):
    """The coach at the end, and its feedback at every step. Give a list for a whole programme."""
    items = exercise if isinstance(exercise, list) else [exercise]
    coach = Coached(Programme("", (), prescribed=prescribed).with_items(items))
    steps = [coach.see(measures, t_s, affected) for t_s, measures in story(beats, **telling)]
    coach.finish()
    return coach, steps


def verdicts(exercise, *beats, **more):
    return [each.verdict for each in play(exercise, *beats, **more)[0].repetitions]
