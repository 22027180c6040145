"""Our own small drawings, on a grid of 48."""

from PySide6.QtCore import QBuffer, QByteArray, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from hemiface.screens import theme

_GROUND, _HALF, _DOTS = map(theme.on_dark, (theme.RAISED, theme.ACCENT, theme.FLAG))
_HEAD = '<ellipse cx="24" cy="24" rx="15" ry="19"/>'
_BODY = '<circle cx="24" cy="17" r="7"/><path d="M13 44v-6c0-6 4-9 11-9s11 3 11 9v6"/>'
_HAND = (
    '<path d="M14 33 7 29V16"/><circle cx="7.3" cy="14" r="1.2"/>'
    '<path d="M7 13 3 7M7 12 6 5M8 12 9 5M8 13 12 7" stroke-width="1.8"/>'
)
_DRAWINGS = {
    "logo": f'<rect width="48" height="48" rx="11" fill="{_GROUND}" stroke="none"/>'
    f'<path d="M24 7a13 17 0 0 0 0 34z" fill="{_HALF}" stroke="none"/>'
    '<path d="M28.5 8.5h.01M33 12.5h.01M35.5 18h.01M36.3 24h.01M35.5 30h.01M33 35.5h.01'
    'M28.5 39.5h.01" stroke-width="2.8"/>'
    f'<path d="M18 21h.01" stroke="{_GROUND}" stroke-width="4"/>'
    f'<path d="M17.5 29.5q2 3.5 6.5 3.5" stroke="{_GROUND}"/>'
    f'<path d="M29.5 21h.01M28.5 31.5h.01" stroke="{_DOTS}" stroke-width="4"/>',
    "monitor": '<rect x="4" y="8" width="40" height="28" rx="4"/>'
    '<path d="M10 23h7l4-8 6 14 4-6h7M17 42h14"/>',
    "examine": '<rect x="9" y="7" width="30" height="37" rx="4"/>'
    '<path d="M18 4h12v6H18zM15 20l3 3 4-6M26 20h7M15 33l3 3 4-6M26 33h7"/>',
    "exercise": f'{_HEAD}<path d="M18 19v2M30 19v2M17 30q7 7 14 0"/>',
    "bedside": '<path d="M4 12v28M4 33h40v7M44 33v-5c0-4-3-6-6-6H21v11"/>'
    '<circle cx="12.5" cy="25" r="4"/><path d="M37 5a6 6 0 1 0 6 8 6 6 0 0 1-6-8z"/>',
    "photos": '<rect x="5" y="9" width="38" height="30" rx="4"/><circle cx="16" cy="19" r="3"/>'
    '<path d="M6 36l12-9 7 5 8-9 10 9"/>',
    "calendar": '<rect x="7" y="10" width="34" height="31" rx="4" stroke-width="4"/>'
    '<path d="M7 21h34M16 5v9M32 5v9" stroke-width="4"/>',
    "hand_on_the_left": _BODY + _HAND,
    "hand_on_the_right": f'{_BODY}<g transform="matrix(-1 0 0 1 48 0)">{_HAND}</g>',
}


def draw_icon(painter: QPainter, name: str, box: QRectF, colour: theme.Ink = theme.ACCENT) -> None:
    drawing = (
        f'<svg viewBox="0 0 48 48"><g fill="none" stroke="{QColor(colour).name()}" '
        'stroke-width="2.4" '
        f'stroke-linecap="round" stroke-linejoin="round">{_DRAWINGS[name]}</g></svg>'
    )
    QSvgRenderer(QByteArray(drawing.encode())).render(painter, box)


def icon_image(name: str, size_px: int, colour: theme.Ink = _HALF) -> QImage:
    image = QImage(size_px, size_px, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        draw_icon(painter, name, QRectF(image.rect()), colour)
    return image


def logo_png() -> bytes:
    buffer = QBuffer()
    icon_image("logo", 512).save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())
