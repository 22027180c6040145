"""How much a repeat examination differs when the patient has not changed.

Standard deviations of the difference, on simulated patients in another room, light and posture.
`python -m tools.evaluate.retest` measures them again.
"""

from hemiface.vocabulary import Movement

# In standard deviations. Many small votes find a slight change better than a few large ones.
LIMIT = 1.3

# In millimetres of uneven movement, and for rest in the root of the corrected index.
ASYMMETRY: dict[Movement, float] = {
    "rest": 0.079,
    "brow_raise": 0.42,
    "smile_closed": 0.71,
    "smile_open": 0.94,
    "pucker": 0.77,
    "eyes_gentle": 0.35,
    "eyes_tight": 0.39,
    "snarl": 0.44,
    "lower_lip": 0.48,
}
# Not among the nine poses that were repeated, so they borrow from the nearest that is.
ASYMMETRY |= {"upper_teeth": ASYMMETRY["snarl"], "sentence": ASYMMETRY["rest"]}

# In the root of the published index, which a turn of the head disturbs alike in every pose.
PUBLISHED = 0.24
