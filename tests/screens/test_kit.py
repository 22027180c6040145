"""The widget kit: typed days, the two schemes, menus, and the pages of one window."""

from datetime import date

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from hemiface.errors import HemifaceError
from hemiface.screens import theme
from hemiface.screens.controls import Button, More, Text, for_fingers, for_patient
from hemiface.screens.dialogs import Form, Question
from hemiface.screens.forms import DayField, read_day
from hemiface.screens.pages import Page, Window, open_page

TODAY = date(2026, 5, 20)


@pytest.mark.parametrize(
    ("typed", "day"),
    [
        *[(each, date(2025, 3, 4)) for each in ("4 Mar 2025", " march 4th,  2025", "2025-03-04")],
        *[(each, date(2025, 3, 4)) for each in ("4.3.2025", "04.03.25", "20250304", "4mar25")],
        *[(each, date(2025, 3, 24)) for each in ("24/3/2025", "3/24/25")],
        ("3/3/2025", date(2025, 3, 3)),
        ("1/6/2026", date(2026, 1, 6)),  # June has not come
        ("4 Dec", date(2025, 12, 4)),
        ("Yesterday", date(2026, 5, 19)),
        ("14 months ago", date(2025, 3, 20)),
    ],
)
def test_a_day_is_read_as_people_type_it(typed, day):
    assert read_day(typed, TODAY) == day


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("3/4/2025", "4 Mar 2025 or 3 Apr 2025"),
        ("21 May 2026", "still to come"),
        *[(each, "not a day") for each in ("March 2025", "2025", "31 Feb 2025", "1 Jan 1066")],
        *[(each, "not a day") for each in ("soon", "9" * 30, "99999 years ago", "2025-13-01")],
    ],
)
def test_a_day_is_never_guessed(typed, cause):
    with pytest.raises(HemifaceError, match=cause):
        read_day(typed, TODAY)


def test_a_form_stays_open_until_its_day_can_be_read(qt):
    field, saved = DayField("Onset", None), []

    class Onset(Form):
        def save(self):
            saved.append(field.day)

    form = Onset(None, "Onset", "", field)
    form.show()
    for typed, stays in (("3/4/2025", True), ("2025-04-03", False)):
        field.setText(typed)
        QTest.keyClick(field, Qt.Key.Key_Return)
        assert form.isVisible() == stays
    assert "could be" in form.fault.text()
    assert (saved, field.text()) == ([date(2025, 4, 3)], "3 Apr 2025")


def contrast(one, another):
    def light(colour):
        parts = [((c + 0.055) / 1.055) ** 2.4 for c in QColor(colour).getRgbF()[:3]]
        return 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2] + 0.05

    return max(light(one), light(another)) / min(light(one), light(another))


def test_an_open_window_follows_the_system_and_can_be_read_in_both_schemes(qt, monkeypatch):
    page = Page("Title")
    page.lay_out(words := Text("Words", colour=theme.FLAG))
    window = Window(page)
    window.show()
    for scheme in ("dark", "light"):
        monkeypatch.setenv("HEMIFACE_THEME", scheme)
        qt.styleHints().colorSchemeChanged.emit(Qt.ColorScheme.Unknown)
        qt.processEvents()
        assert (window.grab().toImage().pixelColor(2, 2).lightness() < 128) == (scheme == "dark")
        assert words.palette().color(words.foregroundRole()) == theme.FLAG
        for ink in (theme.TEXT, theme.MUTED, theme.ACCENT, theme.FLAG, theme.DANGER, theme.BLIND):
            assert min(contrast(ink, theme.BACKGROUND), contrast(ink, theme.CARD)) >= 4.5
    window.close()


def test_controls_and_dialogs_take_the_size_of_their_audience(qt):
    heights = []
    for size in (lambda _: None, for_fingers, for_patient):
        size(window := QWidget())
        question = Question(window, "Title", "", "Yes", "No")
        question.ensurePolished()
        heights.append(question.yes.sizeHint().height())
    assert heights[0] == theme.CONTROL_PX < theme.TOUCH_PX == heights[1] < heights[2]


def test_back_leads_to_the_page_before_unless_the_page_objects(qt):
    story = []

    class Told(Page):
        willing = True

        def __init__(self, name):
            super().__init__(name)
            self.lay_out(Button("On", lambda: None))

        def entered(self):
            story.append(self.title.value)

        def may_leave(self):
            return self.willing

    window = Window(first := Told("first"))
    window.show()
    open_page(first.back, second := Told("second"))
    second.willing = False
    second.back.click()
    assert window.page is second and not window.close()
    second.willing = True
    second.back.click()
    assert story == ["first", "second", "first"]
    first.back.click()
    assert not window.isVisible()


def test_a_menu_puts_what_deletes_last_and_may_refill_itself(qt):
    done = []
    more = More(
        {"Details": lambda: more.offer({"Other": None})}, {"Delete": lambda: done.append(1)}
    )
    assert [each.text() for each in more.menu().actions()][-2:] == ["", "Delete"]
    more.choose("Delete")
    more.choose("Details")
    qt.processEvents()
    assert done == [1]
    assert [(a.text(), a.isEnabled()) for a in more.menu().actions() if a.text()] == [
        ("Other", False)
    ]
