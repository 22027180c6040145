"""An average adult face at rest, made exactly symmetric.

It is the mean of the tracker's points on the 66 resting faces of the Face Research Lab London Set
(DeBruine and Jones 2017, CC BY 4.0), in the head's own frame: millimetres from midway between the
eyes' centres, x to the patient's left, y up and z forward.
"""

import numpy as np

from hemiface.tracking.landmarks import MIDLINE, PAIRED

EYE_DISTANCE_MM = 63.0

_LEFT_AND_MIDLINE = {
    "brow_outer": (59.0, 16.0, -4.4),
    "brow_mid_outer": (48.3, 23.8, 7.2),
    "brow": (35.8, 25.4, 14.3),
    "brow_mid_inner": (25.6, 24.5, 18.0),
    "brow_inner": (15.2, 23.1, 20.2),
    "eye_outer": (45.7, 0.8, -2.8),
    "lid_upper_outer": (39.4, 5.0, 4.3),
    "lid_upper": (34.2, 6.2, 5.8),
    "lid_upper_inner": (28.8, 5.9, 6.1),
    "eye_inner": (17.3, -0.8, 2.8),
    "lid_lower_inner": (27.4, -2.9, 5.1),
    "lid_lower": (32.7, -3.4, 4.8),
    "lid_lower_outer": (37.8, -3.0, 3.2),
    "iris": (32.6, 1.8, 3.0),
    "iris_outer": (38.5, 1.8, 3.0),
    "iris_inner": (26.7, 1.8, 3.0),
    "ala": (17.0, -43.6, 18.9),
    "corner": (25.1, -68.7, 9.3),
    "lip_upper_outer": (14.7, -61.5, 23.7),
    "lip_upper": (7.4, -59.0, 27.3),
    "lip_lower": (7.4, -77.1, 23.5),
    "lip_lower_outer": (13.9, -75.4, 21.0),
    "lip_upper_inner": (11.2, -66.9, 19.5),
    "lip_lower_inner": (11.2, -67.1, 19.3),
    "forehead": (35.9, 51.5, 4.3),
    "forehead_outer": (61.6, 35.2, -19.8),
    "temple": (71.2, 9.9, -45.1),
    "ear": (71.7, -21.3, -58.8),
    "cheekbone": (63.7, -4.5, -17.6),
    "nose_root": (10.0, -3.4, 12.3),
    "nose_side": (5.5, -10.0, 28.6),
    "nose_flank": (10.6, -25.8, 36.4),
    "forehead_top": (0.0, 55.0, 12.4),
    "nasion": (0.0, 5.8, 19.8),
    "nose_bridge": (0.0, -8.6, 30.1),
    "nose_tip": (0.0, -31.4, 44.9),
    "subnasale": (0.0, -45.0, 27.3),
    "lip_upper_middle": (0.0, -60.4, 28.2),
    "lip_upper_inner_middle": (0.0, -67.1, 22.4),
    "lip_lower_inner_middle": (0.0, -67.3, 22.3),
    "lip_lower_middle": (0.0, -77.5, 23.9),
    "chin": (0.0, -114.8, 8.5),
}

_LEFT = np.array([_LEFT_AND_MIDLINE[name] for name in PAIRED])
NEUTRAL = np.vstack([_LEFT, _LEFT * (-1, 1, 1), [_LEFT_AND_MIDLINE[name] for name in MIDLINE]])
