"""A bed's saved state from an earlier version, as plain data, brought up to the present one."""

from typing import Any

from hemiface.bedside.logic.advisory import NO_PICTURE
from hemiface.bedside.logic.equipment import BLIND_S


def from_version_1(saved: dict[str, Any]) -> None:
    bed = saved["bed"]
    droop = bed["droop"]
    if baseline := droop["baseline"]:
        # Every posture after the first took its normal from what was first seen there.
        baseline["arrivals"] = baseline["postures"][1:]
        baseline["postures"] = baseline["postures"][:1]
        droop["unplaced"] = []
    droop["recent"] = [change[:2] for change in droop["recent"]]
    equipment, parts = bed["equipment"], list(bed["hidden"])
    if (found := equipment["found"]) and found["label"] not in NO_PICTURE:
        equipment["lost"], equipment["unseen_s"] = parts, dict.fromkeys(parts, BLIND_S)
        for each in (found, bed["board"]["up"][f"{found['label']} None"]["finding"]):
            each["parts"] = parts
    bed["off_s"] = bed["reviewed_s"] = bed["face_s"] = bed["t_s"]
