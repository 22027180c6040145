"""How much a repeat examination differs when the patient has not changed.

Standard deviations of the difference, on simulated patients in another room, light and posture.
`python -m tools.evaluate.retest` measures them again.
"""

from hemiface.vocabulary import Movement

# In standard deviations. Many small votes find a slight change better than a few large ones.
LIMIT = 1.2

# In millimetres of uneven movement, and for rest in the root of the corrected index.
ASYMMETRY: dict[Movement, float] = {
    "rest": 0.08,
    "brow_raise": 0.5,
    "smile_closed": 0.8,
    "smile_open": 0.95,
    "pucker": 0.9,
    "eyes_gentle": 0.4,
    "eyes_tight": 0.4,
    "snarl": 0.5,
    "lower_lip": 0.5,
}
# Not among the nine poses that were repeated, so they borrow from the nearest that is.
ASYMMETRY |= {"upper_teeth": ASYMMETRY["snarl"], "sentence": ASYMMETRY["rest"]}

# In the root of the published index, which a turn of the head disturbs alike in every pose.
PUBLISHED = 0.2
