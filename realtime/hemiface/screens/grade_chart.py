"""A House-Brackmann estimate with its six probabilities, or why there is none."""

from matplotlib.figure import Figure
from PySide6.QtCore import QRectF, Qt

from hemiface.face.grading.estimate import CAVEAT, Grade
from hemiface.screens import theme, wording
from hemiface.screens.chart_widget import ChartWidget
from hemiface.screens.controls import Brush
from hemiface.screens.grade_figure import GradeStyle, draw_grade
from hemiface.vocabulary import ROMAN

NUMERAL_PX = 100
CAVEAT_PX = 36
DETAIL_PX = 26
_TOP = Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft
_BOTTOM = Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignLeft


class GradeChart(ChartWidget[Grade | None]):
    """None shows no numbers at all."""

    def __init__(self, caveat: str = CAVEAT) -> None:
        super().__init__(None)
        self._caveat = caveat
        self.reason = ""  # why a finished examination has no grade
        self.setMinimumSize(300, 170)

    def draw(self, brush: Brush, width: int, height: int) -> None:
        caveat = QRectF(0, height - CAVEAT_PX, width, CAVEAT_PX)
        lines = self._caveat.replace(". ", ".\n") if width < 400 else self._caveat
        brush.text(caveat, lines, theme.SMALL_PX, theme.MUTED, _BOTTOM, wrap=True)
        grade, height = self.value, height - CAVEAT_PX
        if grade is None or grade.house_brackmann is None or grade.probabilities is None:
            waiting = grade and grade.needs and not self.reason
            title = "Not measuring" if grade is None else "No grade yet" if waiting else "No grade"
            brush.text(QRectF(0, 4, width, 40), title, 26, theme.MUTED, bold=True)
            if grade:
                detail = self.reason or wording.grade_detail(grade)
                size_px = 18 if len(detail) < 90 else 14
                brush.text(
                    QRectF(0, 48, width, height - 48), detail, size_px, align=_TOP, wrap=True
                )
            return
        height -= DETAIL_PX
        brush.text(QRectF(0, height, width, DETAIL_PX), wording.grade_detail(grade), 17, bold=True)
        numeral = ROMAN[grade.house_brackmann - 1]
        brush.text(
            QRectF(0, 0, NUMERAL_PX, height), numeral, theme.HUGE_PX, theme.ACCENT, bold=True
        )
        self.paint_chart(brush, QRectF(NUMERAL_PX, 0, width - NUMERAL_PX, height))

    def draw_figure(self, figure: Figure) -> None:
        if (grade := self.value) and grade.probabilities and grade.house_brackmann:
            bars, words = (
                (theme.LINE.name(), theme.ACCENT.name()),
                (theme.MUTED.name(), theme.TEXT.name()),
            )
            style = GradeStyle(bars, words, size_pt=10)
            draw_grade(figure, grade.probabilities, grade.house_brackmann, style)
