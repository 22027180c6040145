"""A bed's saved state from an earlier version, as plain data, brought up to the present one."""

from math import nan
from typing import Any

from msgspec import convert, to_builtins

from hemiface.bedside.logic.advisory import NO_PICTURE, Finding
from hemiface.bedside.logic.droop import BASELINE_S
from hemiface.bedside.logic.equipment import BLIND_S
from hemiface.vocabulary import SIDES

Plain = dict[str, Any]
_TRAVEL_MM, _ERROR_MM = 6.0, 0.5  # of an old stay's movements, which kept only their lean


def upgrade(saved: Plain) -> None:
    version = saved.get("version", 1)
    if version < 2:
        _from_version_1(saved["bed"])
    if version < 3:
        _from_version_2(saved["bed"])


def upgraded_entry(row: Any) -> Any:
    """A row of the log. Those of earlier versions lie among the later ones."""
    if isinstance(row, dict) and row.get("advisory"):
        _finding(row["advisory"]["finding"])
    return row


def _finding(found: Plain) -> Plain:
    if found["label"] == "new_weakness" and "weak" not in found:
        found["weak"] = [found.get("region", "mouth")]
    return found


def _from_version_2(bed: Plain) -> None:
    bed["presence"] = {
        "doubted": bed["interrupted"],
        "face_s": bed["face_s"],
        "empty_s": bed.get("empty_s", 0.0),
    }
    bed["checking"] = None
    board = bed["board"]
    for each in (*bed.get("held", ()), *bed.get("checked", ())):
        _finding(each)
    # A droop and a weakness of one side are now one advisory. The log still has both.
    old_up, board["up"] = board["up"], {}
    for key, advisory in sorted(old_up.items(), key=lambda item: -item[1]["id"]):
        found = _finding(advisory["finding"])
        key = f"stroke {found['side']}" if key.startswith("new_") else key
        if later := board["up"].get(key):
            found = to_builtins(convert(found, Finding).joined(convert(later["finding"], Finding)))
            advisory["finding"] = found
            if later["acknowledged_s"] is None:
                advisory["acknowledged_s"] = None
        board["up"][key] = advisory
    if board.get("past_droop"):
        _finding(board["past_droop"]["finding"])

    old, baseline = bed["droop"], bed["droop"]["baseline"]
    bed["droop"] = droop = {name: old[name] for name in ("unchanged_s", "found", "scale")}
    droop["fallen"] = [float(side in old["found"]) for side in SIDES]
    if baseline:
        first, *others = baseline["postures"]
        droop["postures"] = [*[first] * BASELINE_S, *others]  # it was the middle of that many
        droop["arrivals"], droop["set_up_mm"] = baseline["arrivals"], first[0]

    old = bed.get("weakness", {})
    kinds: Plain = {}
    for kind, lean, yaw_deg in old.get("usual", ()):
        travel_mm = [_TRAVEL_MM * (1 + lean), _TRAVEL_MM * (1 - lean)]
        observation = ["mouth", travel_mm, _ERROR_MM, "speech" if kind == "speech" else "free"]
        movements = kinds.setdefault(kind, {"usual": [], "unchanged_s": old["unchanged_s"]})
        movements["usual"].append([observation, yaw_deg])
    for kind, found in old.get("found", {}).items():
        kinds.setdefault(kind, {"unchanged_s": nan})["found"] = _finding(found)
    bed["weakness"] = {"kinds": kinds}


def _from_version_1(bed: Plain) -> None:
    droop = bed["droop"]
    if baseline := droop["baseline"]:
        # Every posture after the first took its normal from what was first seen there.
        baseline["arrivals"] = baseline["postures"][1:]
        baseline["postures"] = baseline["postures"][:1]
    equipment, parts = bed["equipment"], list(bed["hidden"])
    if (found := equipment["found"]) and found["label"] not in NO_PICTURE:
        equipment["lost"], equipment["unseen_s"] = parts, dict.fromkeys(parts, BLIND_S)
        for each in (found, bed["board"]["up"][f"{found['label']} None"]["finding"]):
            each["parts"] = parts
    bed["off_s"] = bed["reviewed_s"] = bed["face_s"] = bed["t_s"]
