"""The handover on one page of A4."""

import time

from matplotlib.figure import Figure

from hemiface.bedside import words
from hemiface.bedside.logic.advisory import LogEntry
from hemiface.bedside.logic.history import Handover
from hemiface.bedside.ui.chart import LANES, LaneStyle, draw_lanes
from hemiface.bedside.ui.following import BedDisplay
from hemiface.screens import paper
from hemiface.screens.paper import MARGIN, NOTE, STRONG, WIDTH, Paper, Style

_FOOTER = "This cannot exclude a stroke, and is not clinically validated."
_LAST_LINE = paper.PAGE_HEIGHT - 100
_LANES_HEIGHT = 162
_LANE_STYLE = LaneStyle(
    paper.INK, paper.MUTED, paper.SIDE, {"color": paper.RULE}, (9, 7.5, 7), (150, 0)
)
_MOST_CHECKS, _MOST_STANDING = 4, 4
_LOG = Style(10)


def handover_pdf(handover: Handover, shown: BedDisplay) -> bytes:
    state, clock = shown.state, shown.clock
    who = "  ·  ".join(filter(None, (shown.name, state.patient)))
    page = Paper("Handover", who, _FOOTER)
    page.paragraph(f"Handover: {who}", Style(20, bold=True))
    page.paragraph(f"The 12 hours to {time.strftime('%d %b %Y')}, {clock(handover.now_s)}", NOTE)
    standing = [
        f"{said.title} ({words.standing(each, clock)}). {said.detail}"
        for each in state.advisories[:_MOST_STANDING]
        if (said := words.advisory(each, clock))
    ]
    if more := state.advisories[_MOST_STANDING:]:
        standing.append(f"Also: {', '.join(words.title(each.finding) for each in more)}.")
    if standing:
        page.notice("\n".join(standing))
        page.y += 6
    page.paragraph(f"{shown.watching.title}. {shown.watching.detail}", STRONG)
    page.paragraph(words.summary(handover, state.patient, "grey"))
    _lanes(page, handover, clock)
    _checks(page, handover, clock)
    _log(page, handover.entries, clock)
    return page.finish()


def _lanes(page: Paper, handover: Handover, clock: words.Clock) -> None:
    lanes = [each for each in LANES if each.printed]
    times = {t_s: clock(t_s) for t_s in (handover.now_s - 3600 * back for back in range(0, 13, 2))}

    def draw(figure: Figure) -> None:
        draw_lanes(figure, handover, lanes, [1] * len(lanes), times, _LANE_STYLE)

    page.chart(_LANES_HEIGHT, draw)


def _checks(page: Paper, handover: Handover, clock: words.Clock) -> None:
    page.heading("Bedside checks, in mm: right / left")
    if not handover.checks:
        page.paragraph("None in this stay.", NOTE)
        return
    checks = (handover.checks[0], *handover.checks[1:][1 - _MOST_CHECKS :])
    rows = [
        (clock(c.t_s), *map(words.sides, (c.smile_mm, c.brow_mm, c.gap_mm)), words.verdict(c))
        for c in checks
    ]
    heads = ("Time", "Smile", "Brows", "Eyes left open", "Against earlier checks")
    page.table(heads, rows, (2, 2, 2, 2, 6))


def _log(page: Paper, entries: tuple[LogEntry, ...], clock: words.Clock) -> None:
    """When not all of it fits, what is about the patient goes in first, and then the newest."""
    page.heading("Log", room=0)

    def urgency(place: int) -> tuple[bool, bool, int]:
        advisory = entries[place].advisory
        signs = (advisory.stroke_sign, advisory.about_patient) if advisory else (False, False)
        return *signs, place

    lines, room = {}, _LAST_LINE - page.y
    for place in sorted(range(len(entries)), key=urgency, reverse=True):
        line = f"{clock(entries[place].t_s)}   {words.entry(entries[place])}"
        room -= page.text(MARGIN, 0, WIDTH, line, _LOG, draw=False) + 1
        if room < 0:
            break
        lines[place] = line
    for place in sorted(lines):
        page.y += page.text(MARGIN, page.y, WIDTH, lines[place], _LOG) + 1
    if left_out := len(entries) - len(lines):
        page.text(MARGIN, page.y + 2, WIDTH, f"And {left_out} more, on the bed's screen.", NOTE)
