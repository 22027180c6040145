"""Render the pictures that show a patient each pose: python -m tools.pose_pictures"""

import cv2

from hemiface.clinic.ui.exam.window import PICTURES
from hemiface.vocabulary import MOVEMENTS
from tools.simulate import Controls, Light, Patient, Scene, Traits, still

# Broad movements, so that one pose is not taken for another from across a desk.
_MODEL = Patient(
    "Hispanic_F_2",
    traits=Traits(brow_raise_mm=12, smile_mm=11, pucker_mm=9, snarl_mm=6.5, lower_lip_mm=8),
)
_SCENE = Scene((800, 880), face_px=560, fov_deg=20, light=Light(15, 20, 1.1, 0.55), noise=0, seed=3)


def main() -> None:
    PICTURES.mkdir(exist_ok=True)
    for movement in MOVEMENTS:
        pose = Controls(jaw_mm=8) if movement == "sentence" else movement
        picture = cv2.resize(
            still(_MODEL, pose, _SCENE).picture, (400, 440), interpolation=cv2.INTER_AREA
        )
        cv2.imwrite(str(PICTURES / f"{movement}.jpg"), picture, [cv2.IMWRITE_JPEG_QUALITY, 80])


if __name__ == "__main__":
    main()
