"""The one look of every screen.

Sides differ in lightness as well as hue, and are always lettered; amber is kept for flags; nothing
depends on telling red from green.
"""

from functools import cache

from PySide6.QtGui import QColor, QFont, QPalette

from hemiface.vocabulary import Side

BACKGROUND = "#10151c"
CARD = "#1a222c"
RAISED = "#283341"
LINE = "#364354"
TEXT = "#eef2f6"
MUTED = "#9fadbd"
FADED = "#697788"  # what cannot be pressed now
ACCENT = "#8fd3c7"
FLAG = "#ffb531"
DANGER = "#a3232f"  # the background of a warning, which also says in words that it is one
BLIND = "#cbd5e1"  # the background of the message that nothing is being measured
SIDE: dict[Side, str] = {"left": "#4aa8f0", "right": "#efe6d8"}

SMALL_PX, BODY_PX, LARGE_PX, HEADLINE_PX, HUGE_PX = 13, 16, 22, 32, 60
PATIENT_PX = 24  # the least that a patient is asked to read
TOUCH_PX = 48  # the least height of anything that a finger presses
GAP_PX = 10

STYLE = f"""
QWidget {{ color: {TEXT}; }}
QWidget#screen, QDialog {{ background: {BACKGROUND}; }}
QFrame#card {{ background: {CARD}; border-radius: 10px; }}
QPushButton {{
    background: {RAISED}; border: 2px solid {RAISED}; border-radius: 10px;
    padding: 0 20px; min-height: {TOUCH_PX}px; font-size: {BODY_PX}px; font-weight: 600;
}}
QPushButton:hover {{ background: {LINE}; }}
QPushButton:focus {{ border-color: {MUTED}; outline: none; }}
QPushButton:pressed, QPushButton:checked, QPushButton[primary="true"] {{
    background: {ACCENT}; color: {BACKGROUND};
}}
QPushButton:disabled {{ background: {CARD}; color: {FADED}; }}
QToolTip {{ background: {RAISED}; color: {TEXT}; border: none; padding: 6px; }}
QComboBox {{ combobox-popup: 0; }} /* a list, whose rows can be sized for a finger */
QScrollBar:vertical {{ background: transparent; width: 18px; }}
QScrollBar::handle:vertical {{
    background: {LINE}; border-radius: 6px; margin: 2px 0 2px 6px; min-height: {TOUCH_PX}px;
}}
QScrollBar::add-line:vertical, QScrollBar::sub-line:vertical {{ height: 0; }}
QScrollBar::add-page:vertical, QScrollBar::sub-page:vertical {{ background: none; }}
QFileDialog QLineEdit, QFileDialog QComboBox, QFileDialog QAbstractItemView::item {{
    min-height: 36px;
}}
QFileDialog QToolButton {{ min-width: 32px; min-height: 32px; background: {MUTED}; }}
QCalendarWidget QToolButton {{ min-width: {TOUCH_PX}px; min-height: {TOUCH_PX}px; }}
"""


def palette() -> QPalette:
    """For what Qt draws itself, such as its file dialogs, whatever the desktop's own colours."""
    colours, role = QPalette(QColor(RAISED), QColor(BACKGROUND)), QPalette.ColorRole
    for name, colour in {
        role.Base: CARD,
        role.AlternateBase: RAISED,
        role.Highlight: "#3d7f75",  # dark enough for TEXT
        role.HighlightedText: TEXT,
        role.PlaceholderText: MUTED,
    }.items():
        colours.setColor(name, QColor(colour))
    return colours


@cache
def font(size_px: int = BODY_PX, bold: bool = False) -> QFont:
    chosen = QFont()
    chosen.setFamilies(["Inter", "Segoe UI", "Helvetica Neue", "Noto Sans", chosen.family()])
    chosen.setPixelSize(size_px)
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return chosen


@cache
def rgba(colour: str, alpha: float = 1.0) -> tuple[float, float, float, float]:
    value = QColor(colour)
    return value.redF(), value.greenF(), value.blueF(), alpha
