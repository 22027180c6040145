"""The one look of every screen, light or dark.

Sides differ in lightness as well as hue, and are always lettered; amber is kept for flags; nothing
depends on telling red from green. BACKGROUND can be read on every strong colour, in both schemes.
"""

from functools import cache
from string import Template

from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication

from hemiface.vocabulary import Side

Ink = QColor | str
_SCHEMES: list[tuple[QColor, str, str]] = []


def themed(light: str, dark: str) -> QColor:
    """A colour that changes in place with the scheme, so that whoever holds it stays right."""
    _SCHEMES.append((colour := QColor(light), light, dark))
    return colour


def on_dark(colour: QColor) -> str:
    """For drawing over a photo, whatever the scheme."""
    return next(dark for each, _, dark in _SCHEMES if each is colour)


BACKGROUND = themed("#f3f5f7", "#12161c")
CARD = themed("#ffffff", "#1c222b")
RAISED = themed("#e9edf1", "#29313d")
LINE = themed("#cdd5de", "#3a4554")
TEXT = themed("#18222d", "#eef2f6")
MUTED = themed("#566473", "#9fadbd")
FADED = themed("#98a4b1", "#697788")  # what cannot be pressed now
ACCENT = themed("#0b7568", "#7fd1c3")
CHOSEN = themed("#d9efeb", "#21403f")  # behind TEXT
FLAG = themed("#a35a00", "#ffb531")
DANGER = themed("#b3202c", "#ff9298")  # a warning, which also says in words that it is one
DANGER_TINT = themed("#fce8e9", "#43222a")  # behind TEXT or DANGER
BLIND = themed("#3f4c5b", "#cbd5e1")  # the message that nothing is being measured
SIDE: dict[Side, QColor] = {
    "left": themed("#1c80d8", "#4aa8f0"),
    "right": themed("#54432a", "#efe6d8"),
}
SHADE = "#12161c"  # around a picture, and behind words on one

SMALL_PX, BODY_PX, LARGE_PX, HEADLINE_PX, HUGE_PX = 13, 15, 21, 32, 60
PATIENT_PX = 24  # the least that a patient is asked to read
CONTROL_PX = 36  # the height of what a mouse presses
TOUCH_PX = 48  # the least height of anything that a finger presses
GAP_PX = 10

_FIELDS = ("QLineEdit", "QComboBox", "QAbstractSpinBox")


def apply(app: QApplication, dark: bool) -> None:
    for colour, by_day, by_night in _SCHEMES:
        colour.setRgba(QColor(by_night if dark else by_day).rgba())
    app.setPalette(_palette())
    names = {name: each.name() for name, each in globals().items() if isinstance(each, QColor)}
    app.setStyleSheet(
        Template(_STYLE).substitute(names)
        + _sizes("", CONTROL_PX, BODY_PX)
        + _sizes('*[audience="fingers"]', TOUCH_PX, 16)
        + _sizes('*[audience="patient"]', 58, PATIENT_PX)
    )


def is_dark() -> bool:
    return BACKGROUND.lightness() < 128


def _sizes(under: str, height_px: int, text_px: int) -> str:
    controls = ", ".join(f"{under} {kind}" for kind in ("QPushButton", "QCheckBox", *_FIELDS))
    return f"""
{controls} {{ min-height: {height_px - 2}px; font-size: {text_px}px; }}
{under} QPlainTextEdit, {under} QMenu, {under} QAbstractItemView {{ font-size: {text_px}px; }}
{under} QComboBox QAbstractItemView::item {{ min-height: {height_px}px; }}
{under} QMenu::item {{ min-height: {height_px - 4}px; }}
{under} QAbstractSpinBox QLineEdit {{ min-height: 0; }}
"""


_STYLE = f"""
QWidget {{ color: $TEXT; }}
QWidget#screen, QDialog {{ background: $BACKGROUND; }}
QFrame#card {{ background: $CARD; border: 1px solid $RAISED; border-radius: 10px; }}
QLabel#warning {{
    background: $DANGER_TINT; border-left: 5px solid $DANGER; border-radius: 4px;
    padding: 8px 12px;
}}
QLabel#warning[acknowledged="true"] {{ background: $RAISED; border-color: $FADED; }}
QPushButton {{
    background: $CARD; border: 1px solid $LINE; border-radius: 8px; padding: 0 12px;
    outline: none;
}}
QPushButton[quiet="true"] {{ background: none; border-color: transparent; padding: 0 10px; }}
QPushButton#start {{ font-size: 96px; }}
QPushButton[narrow="true"] {{ padding: 0 6px; }}
QPushButton:hover {{ background: $RAISED; }}
QPushButton:pressed, QPushButton:checked {{ background: $CHOSEN; border-color: $ACCENT; }}
QPushButton[primary="true"] {{
    background: $ACCENT; border-color: $ACCENT; color: $BACKGROUND; font-weight: 600;
}}
QPushButton:focus {{ border-color: $TEXT; }}
QPushButton:disabled {{ background: none; border-color: $RAISED; color: $FADED; }}
QPushButton[quiet="true"]:disabled {{ border-color: transparent; }}
QPushButton::menu-indicator {{ width: 0; }}
QMenu {{ background: $CARD; border: 1px solid $LINE; padding: 6px; }}
QMenu::item {{ padding: 0 22px 0 12px; border-radius: 6px; }}
QMenu::item:selected {{ background: $CHOSEN; }}
QMenu::item:disabled {{ color: $FADED; }}
QMenu::separator {{ height: 1px; background: $LINE; margin: 6px; }}
{", ".join(_FIELDS)}, QPlainTextEdit {{
    background: $CARD; border: 1px solid $LINE; border-radius: 8px; padding: 0 8px;
    placeholder-text-color: $MUTED;
    selection-background-color: $ACCENT; selection-color: $BACKGROUND;
}}
QPlainTextEdit {{ padding: 4px; }}
{", ".join(f"{kind}:focus" for kind in _FIELDS)}, QPlainTextEdit:focus {{ border-color: $ACCENT; }}
{", ".join(f"{kind}:disabled" for kind in _FIELDS)} {{ color: $FADED; border-color: $RAISED; }}
QComboBox {{ combobox-popup: 0; padding-right: 30px; }} /* a list, whose rows can be sized */
QComboBox::drop-down {{ border: none; }}
QAbstractItemView {{ background: $CARD; border: none; outline: none; }}
QAbstractItemView::item:selected {{ background: $CHOSEN; color: $TEXT; }}
QListWidget::item {{ padding: 8px; border-radius: 8px; }}
QComboBox QAbstractItemView {{ border: 1px solid $LINE; }}
QComboBox QAbstractItemView::item {{ padding: 0 8px; }}
QHeaderView::section {{ background: $CARD; color: $MUTED; border: none; padding: 6px; }}
QCheckBox {{ spacing: 10px; outline: none; }}
QCheckBox:disabled {{ color: $FADED; }}
QCheckBox:focus {{ color: $ACCENT; }}
QCheckBox::indicator {{
    width: 20px; height: 20px; background: $CARD; border: 1px solid $MUTED; border-radius: 5px;
}}
QCheckBox::indicator:checked {{ background: $ACCENT; border-color: $ACCENT; }}
QCheckBox::indicator:disabled {{ background: none; border-color: $LINE; }}
QSlider::groove {{ height: 6px; border-radius: 3px; background: $LINE; }}
QSlider::handle {{ width: 18px; margin: -9px 0; border-radius: 9px; background: $ACCENT; }}
QSlider[entered="false"]::handle {{ background: $FADED; }}
QSlider:focus {{ background: $CHOSEN; }}
QProgressBar {{ background: $RAISED; border: none; border-radius: 5px; max-height: 10px; }}
QProgressBar::chunk {{ background: $ACCENT; border-radius: 5px; }}
QToolTip {{ background: $CARD; color: $TEXT; border: 1px solid $LINE; padding: 6px; }}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 14px; }}
QScrollBar:horizontal {{ height: 14px; }}
QScrollBar::handle {{ background: $LINE; border-radius: 4px; margin: 3px; }}
QScrollBar::handle:vertical {{ min-height: {TOUCH_PX}px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ height: 0; width: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QFileDialog QAbstractItemView::item {{ min-height: 30px; }}
QFileDialog QToolButton {{ min-width: 32px; min-height: 32px; }}
QCalendarWidget QWidget#qt_calendar_navigationbar {{ background: $RAISED; }}
"""


def _palette() -> QPalette:
    """For what Qt draws itself, such as its file dialogs."""
    colours, role = QPalette(RAISED, BACKGROUND), QPalette.ColorRole
    for name, colour in {
        role.Base: CARD,
        role.AlternateBase: BACKGROUND,
        role.Highlight: CHOSEN,
        role.HighlightedText: TEXT,
        role.PlaceholderText: MUTED,
        role.Link: ACCENT,
    }.items():
        colours.setColor(name, colour)
    return colours


@cache
def font(size_px: int = BODY_PX, bold: bool = False) -> QFont:
    chosen = QFont()
    chosen.setFamilies(["Inter", "Segoe UI", "Helvetica Neue", "Noto Sans", chosen.family()])
    chosen.setPixelSize(size_px)
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return chosen


def faint(colour: Ink, alpha: float) -> QColor:
    made = QColor(colour)
    made.setAlphaF(alpha)
    return made


def rgba(colour: Ink, alpha: float = 1.0) -> tuple[float, float, float, float]:
    value = QColor(colour)
    return value.redF(), value.greenF(), value.blueF(), alpha
