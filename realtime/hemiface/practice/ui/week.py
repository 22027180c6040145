"""The days practised, as the patient sees them."""

from collections.abc import Mapping
from datetime import date, timedelta

from PySide6.QtCore import QLocale, QPointF, QRectF, Qt

from hemiface.language import current_language, tr_plural
from hemiface.practice.ui.gauges import LABEL_PX, card, fitted, tick
from hemiface.screens import theme
from hemiface.screens.controls import Brush, Painted, pen

_DAYS = 7


class WeekTicks(Painted[tuple[str, tuple[tuple[str, bool], ...]]]):
    """The count of all the days, over a tick for each of the last seven. Today is the last."""

    def __init__(self) -> None:
        super().__init__(("", ()))
        self.setFixedHeight(150)

    def show_days(self, sittings: Mapping[date, int], today: date) -> None:
        locale, short = QLocale(current_language()), QLocale.FormatType.ShortFormat
        days = [today - timedelta(back) for back in reversed(range(_DAYS))]
        marks = tuple((locale.dayName(day.isoweekday(), short), day in sittings) for day in days)
        words = tr_plural("{count} day practised", "{count} days practised", len(sittings))
        self.setAccessibleName(words)
        self.set((words, marks))

    def draw(self, brush: Brush, width: int, height: int) -> None:
        card(brush, width, height)
        words, marks = self.value
        fitted(brush, QRectF(12, 4, width - 24, 48), words, LABEL_PX)
        step = min((width - 24) / _DAYS, 96)
        for number, (name, practised) in enumerate(marks):
            centre, today = QPointF(width / 2 + (number - 3) * step, 82), number == _DAYS - 1
            if practised:
                tick(brush, centre, 25)
            else:
                brush.setPen(pen(theme.TEXT if today else theme.FADED, 4))
                brush.setBrush(Qt.BrushStyle.NoBrush)
                brush.drawEllipse(centre, 22, 22)
            label = QRectF(centre.x() - step / 2, 110, step, 34)
            fitted(brush, label, name, theme.PATIENT_PX, theme.BLIND, bold=today)
