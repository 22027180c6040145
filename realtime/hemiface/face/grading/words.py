"""Warnings, refusals and findings in plain words. Nothing that decides imports this."""

from math import isnan

from msgspec.structs import asdict

from hemiface.face.account.doubts import IN_TURN
from hemiface.face.account.observations import lead_mm
from hemiface.face.account.performance import Performance
from hemiface.face.account.synkinesis import Synkinesis
from hemiface.face.grading.danger import leaves_gap
from hemiface.face.grading.estimate import Grade, Warnings
from hemiface.face.measures.values import Measures
from hemiface.face.tables.movements import CLOSURES
from hemiface.face.tables.regions import REGION_TABLE
from hemiface.vocabulary import MOVEMENT_WORDS, ROMAN, SIDES, Region, Side, other, own_and_other

PARTS: dict[Region, str] = {"brow": "brow", "eye": "eye", "mouth": "mouth corner"}
SMALL_MOVEMENTS = (
    "even the better side moves less than most adults' do: if that is new, a two-sided weakness "
    "is not excluded"
)
_CONTRACTS: dict[Region, str] = {"eye": "narrows", "cheek": "tightens", "chin": "tightens"}
_BOTH_SIDES: dict[Region, str] = {
    "brow": "brows rise",
    "eye": "closed eyes leave",
    "mouth": "mouth corners move",
}
_AT_REST: dict[Region, tuple[str, str]] = {
    "brow": ("rests {:.1f} mm higher", "rests {:.1f} mm lower"),
    "eye": ("is {:.1f} mm wider at rest", "is {:.1f} mm narrower at rest"),
    "mouth": ("rests {:.1f} mm higher", "rests {:.1f} mm lower"),
}


def warnings(found: Warnings, new: bool = False) -> list[tuple[str, str]]:
    """Each as what was seen and what to do, the most urgent first."""
    said = []

    def the(side: Side) -> str:
        return "One" if found.mirror_changed else f"The {side}"

    if found.central:
        forehead = "the forehead was not tested" if found.forehead_untested else "that brow is not"
        said.append(
            (
                f"{the(found.central)} side of the mouth is weak, and {forehead}",
                "A central cause, such as a stroke, is not excluded. If this is new, it needs "
                "emergency assessment.",
            )
        )
    if found.two_sided:
        said.append(
            (
                "Both sides move too little",
                "If this is full effort, the weakness may be two-sided. If it is new, it needs "
                "urgent assessment.",
            )
        )
    if found.open_eyes:
        one, closes = (
            f"{the(found.open_eyes[0])} eye",
            "no longer closes" if new else "does not close",
        )
        said.append(
            (
                "Neither eye closes" if len(found.open_eyes) > 1 else f"{one} {closes}",
                "Protect the cornea: lubricate the eye, and tape it shut for sleep. A red or "
                "painful eye, or worse sight, needs an eye specialist today.",
            )
        )
    if found.several_faces and found.several_faces[1] == IN_TURN:
        said.append(
            (
                "More than one person is shown in turn",
                "Cut the video to the patient alone, or pin them in the call.",
            )
        )
    elif found.several_faces:
        count, number = found.several_faces
        said.append(
            (
                f"There are {count} faces, and number {number} from the left was measured",
                "Say which is the patient's: --face N counts from 1 at the picture's left.",
            )
        )
    if found.mirror_changed:
        said.append(
            (
                "The video turns into its mirror image partway",
                "Left and right cannot be told from it: check the side on the patient.",
            )
        )
    return said


def frozen(seconds: float) -> str:
    about = max(round(seconds), 1)
    return f"The picture was frozen for about {about} s: what the face did then was not seen."


def warning_lines(found: Warnings, new: bool = False) -> list[str]:
    return [f"{seen}. {remedy}" for seen, remedy in warnings(found, new)]


def reason(grade: Grade) -> str:
    """Why there is no grade; empty if there is one."""
    needs = ", ".join(MOVEMENT_WORDS[movement] for movement in grade.needs)
    match grade.withheld:
        case "central":
            return (
                "The scale is not meant for a weak mouth under a better upper face. A central "
                "cause is not excluded: if this is new, it needs emergency assessment."
            )
        case "two_sided":
            return (
                "Both sides move too little. Ask for full effort; if this is full effort, the "
                "weakness may be two-sided, which the scale does not grade."
            )
        case "other_side":
            side = grade.affected or "left"
            return (
                f"The {side} side moves less, but the {other(side)} was given as affected. "
                "Check the side, and whether the camera mirrors."
            )
        case "brow_alone":
            return (
                "Only one brow seems weak, as it does under hair. Clear the brows and try again; "
                "if they are clear, give that side as affected."
            )
        case "sides_conflict":
            return (
                "One region is weak on the left and another on the right. Check whether some "
                "pictures are mirrored, and whether one side has been treated."
            )
        case "mixed_photos":
            return "The photos are not of one sitting: see the notes."
        case "several_faces":
            return "Several faces could be the patient's: say which."
        case "mirror_changed":
            return (
                "The mirroring changes within the video. Give the affected side and, if the video "
                "starts as a mirror image, say so."
            )
        case "needs_pictures":
            return f"The mosaic network needs a picture of all nine poses, and lacks: {needs}."
        case "unconfirmed":
            return f"Once more, please: {needs}. It was one-sided, which may have been on purpose."
        case "small_efforts":
            return "The movements are too small to grade. Ask for full effort."
    return f"Still needs: {needs}." if needs and not grade.house_brackmann else ""


def narrowing(grade: Grade) -> str:
    """For a grade that lacks a region: its range, and what would narrow it."""
    if not (grade.range and grade.needs):
        return ""
    best, worst = (ROMAN[each - 1] for each in grade.range)
    span = f"It may be {best} to {worst}" if best != worst else "One region was not tested"
    return f"{span}: the {MOVEMENT_WORDS[grade.needs[0]]} would narrow it."


def as_json(grade: Grade) -> dict[str, object]:
    """For other programs: the codes, and the same in words."""
    said = {"warnings": grade.warnings.codes, "advice": warning_lines(grade.warnings)}
    codes = {name: value for name, value in asdict(grade).items() if name not in said}
    return said | codes | {"range": grade.range, "reason": reason(grade)}


def synkinesis(found: Synkinesis) -> str:
    part = PARTS.get(found.region, found.region)
    moved = f"{found.side} {part} {_CONTRACTS.get(found.region, 'rises')}"
    return f"{moved} {found.size_mm:.1f} mm during {MOVEMENT_WORDS[found.trigger]}"


def findings(performance: Performance, side: Side | None) -> list[str]:
    """What each region did. With no weak side, each side's millimetres."""
    if side is None:
        return _even_findings(performance)
    found = []
    for region, part in PARTS.items():
        travel = performance.travel(region)
        if region == "eye":
            found += _eye_findings(performance, side)
        elif not isnan(travel.share(side)):
            own, twin = own_and_other(travel.mm, side)
            found.append(
                f"{side} {part} moves {max(own, 0.0) / max(twin, 0.1):.0%} of the {other(side)} "
                f"({max(own, 0.0):.1f} against {twin:.1f} mm)"
            )
    for region, (more, less) in _AT_REST.items():
        offset_mm = performance.rest_offset_mm(region, side)
        if abs(offset_mm) >= REGION_TABLE[region].noticed_mm:
            how = (more if offset_mm > 0 else less).format(abs(offset_mm))
            found.append(f"{side} {PARTS[region]} {how}")
    return found


def unevenness(seen: Measures, region: Region, side: Side) -> str:
    """Of a photo by itself. `side` is the lower, or has the wider eye."""
    size_mm = abs(lead_mm(seen, region)[0])
    if region == "eye":
        return f"{side} eye is {size_mm:.1f} mm wider than the {other(side)}"
    part = "brow" if region == "brow" else "side of the mouth"
    return f"{side} {part} is uneven, {size_mm:.1f} mm behind the {other(side)}"


def _eye_findings(performance: Performance, side: Side) -> list[str]:
    found = []
    for eye in (side, other(side)):
        gentle, tight = (leaves_gap(performance, closure, eye) for closure in CLOSURES)
        if tight and gentle is not False:
            gap_mm = performance.peaks["eyes_tight"].fissure_mm[SIDES.index(eye)]
            found.append(f"{eye} eye leaves a {gap_mm:.1f} mm gap, even with effort")
        elif gentle:
            gap_mm = performance.peaks["eyes_gentle"].fissure_mm[SIDES.index(eye)]
            effort = "" if tight is None else ", and shuts with effort"
            found.append(f"{eye} eye leaves a {gap_mm:.1f} mm gap when closed gently{effort}")
        elif eye == side and (gentle, tight) != (None, None):
            found.append(f"{eye} eye shuts{' with effort' if gentle is None else ''}")
    return found


def _even_findings(performance: Performance) -> list[str]:
    found = []
    for region, verb in _BOTH_SIDES.items():
        if made := [m for m in REGION_TABLE[region].tests if m in performance.peaks]:
            peak = performance.peaks[made[0]]
            left, right = peak.fissure_mm if region == "eye" else peak.effort_mm(made[0])
            found.append(f"{verb} {left:.1f} mm on the left and {right:.1f} mm on the right")
    return found
