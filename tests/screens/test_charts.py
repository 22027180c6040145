"""Matplotlib's charts, as Qt paints them."""

from math import nan

import numpy as np
from matplotlib.figure import Figure
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from hemiface.bedside.logic.history import Handover, Minute
from hemiface.bedside.ui.chart import LANES, draw_lanes
from hemiface.screens.document import PAPER, Chart, Document
from hemiface.screens.figure_painter import paint_figure
from hemiface.screens.paper import pdf
from tests.clinic.ui.test_pages import pages


def test_a_figure_is_painted_upright_in_its_box_and_clipped_to_its_axes(qt):
    def draw(figure):
        axes = figure.add_axes((0, 0, 0.5, 1), xlim=(0, 1), ylim=(0, 1), frameon=False)
        axes.fill_between((0, 2), 0.5, 1, color="red")

    image = QImage(200, 100, QImage.Format.Format_RGB32)
    image.fill("white")
    with QPainter(image) as painter:
        paint_figure(painter, QRectF(100, 0, 100, 100), draw)
    places = [(x, y) for x in (75, 125, 175) for y in (25, 75)]
    assert [at for at in places if image.pixelColor(*at).name() == "#ff0000"] == [(125, 25)]


def test_a_charts_text_is_still_text_in_a_pdf(qt):
    chart = Chart(lambda figure, inks: figure.text(0.1, 0.5, "Zoë $x^2$"), 100)
    assert "Zoë $x^2$" in pages(pdf(Document("Chart", [chart])))[0]


def test_a_handover_draws_left_up_and_right_down_and_nothing_unmeasured_as_zero():
    blinks = next(lane for lane in LANES if lane.name == "Blinks")
    minutes = (Minute(10, 60, nan, nan, (nan, nan), (15, nan), 0),)
    (axes,) = draw_lanes(Figure(), Handover(3600, minutes), [blinks], [1], {}, PAPER)

    def fills(minute, height):
        at = 60 * minute + 30, height
        return np.flatnonzero([each.get_paths()[0].contains_point(at) for each in axes.collections])

    left, left_unmeasured, _, right_unmeasured = range(4)
    assert list(fills(10, 14)) == [left] and list(fills(10, 16)) == []
    assert list(fills(10, -0.1)) == [right_unmeasured]
    assert list(fills(11, 0.1)) == [left_unmeasured]
