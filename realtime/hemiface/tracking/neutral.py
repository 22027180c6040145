"""An average adult face at rest, made exactly symmetric.

It is the mean of the tracker's points on the 66 resting faces of the Face Research Lab London Set
(DeBruine and Jones 2017, CC BY 4.0), in the head's own frame: millimetres from midway between the
eyes' centres, x to the patient's left, y up and z forward. The depths are those of ICT-FaceKit
(Li et al. 2020, MIT), fitted to those sitters. Edges that can meet lie equally deep.
"""

import numpy as np

from hemiface.tracking.landmarks import MIDLINE, PAIRED

EYE_DISTANCE_MM = 63.0

_LEFT_AND_MIDLINE = {
    "brow_outer": (59.0, 16.0, -8.9),
    "brow_mid_outer": (48.3, 23.8, 0.7),
    "brow": (35.8, 25.4, 8.8),
    "brow_mid_inner": (25.6, 24.5, 13.0),
    "brow_inner": (15.2, 23.1, 15.1),
    "eye_outer": (45.7, 0.8, -1.5),
    "lid_upper_outer": (39.4, 5.0, 4.3),
    "lid_upper": (34.2, 6.2, 5.9),
    "lid_upper_inner": (28.8, 5.9, 5.8),
    "eye_inner": (17.3, -0.8, 1.4),
    "lid_lower_inner": (27.4, -2.9, 5.8),
    "lid_lower": (32.7, -3.4, 5.9),
    "lid_lower_outer": (37.8, -3.0, 4.3),
    "iris": (32.6, 1.8, 5.9),
    "iris_outer": (38.5, 1.8, 5.9),
    "iris_inner": (26.7, 1.8, 5.9),
    "ala": (17.0, -43.6, 15.7),
    "corner": (25.1, -68.7, 11.1),
    "lip_upper_outer": (14.7, -61.5, 20.5),
    "lip_upper": (7.4, -59.0, 24.5),
    "lip_lower": (7.4, -77.1, 23.0),
    "lip_lower_outer": (13.9, -75.4, 20.4),
    "lip_upper_inner": (11.2, -66.9, 19.5),
    "lip_lower_inner": (11.2, -67.1, 19.5),
    "lip_upper_lateral": (19.6, -64.4, 16.2),
    "lip_lower_lateral": (18.8, -72.8, 16.1),
    "lip_upper_inner_lateral": (19.0, -67.6, 15.0),
    "lip_lower_inner_lateral": (18.8, -67.8, 15.0),
    "forehead": (35.9, 51.5, 0.8),
    "forehead_outer": (61.6, 35.2, -19.8),
    "temple": (71.2, 9.9, -45.1),
    "ear": (71.7, -21.3, -58.8),
    "cheekbone": (63.7, -4.5, -18.7),
    "nose_root": (10.0, -3.4, 9.3),
    "nose_side": (5.5, -10.0, 23.0),
    "nose_flank": (10.6, -25.8, 31.4),
    "forehead_top": (0.0, 55.0, 6.6),
    "nasion": (0.0, 5.8, 16.5),
    "nose_bridge": (0.0, -8.6, 24.4),
    "nose_tip": (0.0, -31.4, 38.9),
    "subnasale": (0.0, -45.0, 23.6),
    "lip_upper_middle": (0.0, -60.4, 25.5),
    "lip_upper_inner_middle": (0.0, -67.1, 22.5),
    "lip_lower_inner_middle": (0.0, -67.3, 22.5),
    "lip_lower_middle": (0.0, -77.5, 23.6),
    "chin": (0.0, -114.8, 11.7),
}

_LEFT = np.array([_LEFT_AND_MIDLINE[name] for name in PAIRED])
NEUTRAL = np.vstack([_LEFT, _LEFT * (-1, 1, 1), [_LEFT_AND_MIDLINE[name] for name in MIDLINE]])
