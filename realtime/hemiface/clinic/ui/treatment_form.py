"""Recording a treatment, with each injection marked on a drawing of the face and neck."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from math import dist

from msgspec.structs import replace
from PySide6.QtCore import QPointF, QRectF, QSize, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QCompleter, QWidget

from hemiface.clinic import words
from hemiface.clinic.logic.treatment import (
    MOST_INJECTIONS,
    SITE_TABLE,
    TOXIN,
    Injection,
    Treatment,
    injection_at,
    parse_units,
)
from hemiface.clinic.storage.treatments import last_injections, save_treatment, treatments_of
from hemiface.clinic.ui import face_chart
from hemiface.errors import HemifaceError
from hemiface.screens import theme
from hemiface.screens.controls import Brush, Button, Line, Painted, Text
from hemiface.screens.dialogs import Form, confirm
from hemiface.screens.document_view import screen_inks
from hemiface.screens.forms import Choice, DayField, Field
from hemiface.screens.layout import across, down, labelled, scrolling
from hemiface.store.preferences import chosen_rater

_HINT = (
    "Type the units, and press each point on the drawing. Press a point again to change it. "
    "A treatment with no injections needs only its words."
)
_MUSCLES = (
    *("frontalis", "corrugator", "procerus", "orbicularis oculi", "levator labii superioris"),
    *("zygomaticus major", "zygomaticus minor", "risorius", "buccinator", "orbicularis oris"),
    *("depressor anguli oris", "depressor labii inferioris", "mentalis", "platysma"),
)


class FaceChart(Painted[tuple[Sequence[Injection], int | None]]):
    """Its value is the injections, and which of them is chosen."""

    pressed = Signal(float, float)  # in the drawing's millimetres

    def __init__(self) -> None:
        super().__init__(((), None))
        self.setAccessibleName("Face and neck")
        self.setMinimumSize(280, 300)

    def handles(self) -> dict[str, QPointF]:
        """Each site, in this widget's pixels."""
        placing = face_chart.placing(QRectF(self.rect()))
        return {
            f"{side} {site}": placing.map(QPointF(sign * row.places_mm[0][0], row.places_mm[0][1]))
            for side, sign in (("left", 1), ("right", -1))
            for site, row in SITE_TABLE.items()
        }

    def draw(self, brush: Brush, width: int, height: int) -> None:
        whole = QRectF(0, 0, width, height)
        brush.block(whole, theme.CARD, 10)
        face_chart.draw_face_chart(brush, whole, screen_inks(), *self.value)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = face_chart.placing(QRectF(self.rect())).inverted()[0].map(event.position())
        if face_chart.is_on_skin(place):
            self.pressed.emit(place.x(), place.y())


class TreatmentForm(Form):
    """Once it is accepted, the treatment has been saved. It offers no number of its own."""

    def __init__(self, parent: QWidget, code: str, old: Treatment | None = None) -> None:
        self._code, self._old = code, old or Treatment(date.today(), TOXIN)
        self._injections = list(self._old.injections)
        self._chosen: int | None = None
        self._of = self._old.product  # the product whose units were taken over
        self.chart = FaceChart()
        self.day = DayField("When was it given?", self._old.day, needed=True)
        self.label = Field("The treatment", self._old.label)
        self.product = Field("The product", self._old.product, 60)
        self.product.setCompleter(
            QCompleter(sorted({t.product for t in treatments_of(code)}), self.product)
        )
        self.units = Field("Units at a point", longest=8)
        self.site = Choice("Site", {words.sentence(words.site(site)): site for site in SITE_TABLE})
        self.remove = Button("Remove the point", self._remove)
        self.again = Button("As last time", self._as_last_time)
        self.muscle, self.totals = Field("Its muscle", longest=60), Text(size_px=15)
        self.muscle.setCompleter(QCompleter(_MUSCLES, self.muscle))
        self.particulars = {
            name: Field(label, getattr(self._old, name))
            for name, label in words.PARTICULARS.items()
        }
        if old is None:
            self.particulars["injector"].setText(chosen_rater())
        *short, adverse = (labelled(words.PARTICULARS[n], f) for n, f in self.particulars.items())
        side = down(
            across(self.day, (self.label, 1)),
            Line("The product. Its units are never converted to another's.", 14, theme.MUTED),
            across((self.product, 1), self.again),
            across(*short),
            Line("Units at a point, and the site and muscle of the chosen one", 14, theme.MUTED),
            across((self.units, 1), (self.site, 1), (self.muscle, 1), self.remove),
            (scrolling(self.totals), 1),
            adverse,
            gap_px=6,
        )
        super().__init__(parent, f"A treatment of {code}", "", across((self.chart, 4), (side, 7)))
        self.resize(QSize(1100, 640).boundedTo(self.screen().availableSize()))
        self.chart.pressed.connect(self._press)
        self.units.textEdited.connect(self._set_units)
        self.site.activated.connect(lambda: self._change(site=self.site.chosen))
        self.muscle.textChanged.connect(self._take_muscle)
        for signal in (self.product.textChanged, self.day.changed):
            signal.connect(self._show)
        self._show()

    @property
    def treatment(self) -> Treatment:
        label, product = self.label.text().strip(), self.product.text().strip()
        return Treatment(
            self.day.understood or self._old.day,
            label or "Treatment",
            product,
            tuple(self._injections),
            self._old.key,
            **{name: field.text().strip() for name, field in self.particulars.items()},
        )

    def accept(self) -> None:
        product = self.treatment.product
        if self._of and self._injections and product.casefold() != self._of.casefold():
            title = f"Are these units of {product or 'no product'}?"
            detail = f"They were entered for {self._of}. Nothing is converted, so check each point."
            if not confirm(self, title, detail, "They are", "Go back"):
                return
        super().accept()

    def save(self) -> None:
        self.day.choose(self.day.day)
        if self._chosen is not None:
            parse_units(self.units.text())
        save_treatment(self._code, self.treatment)

    def _press(self, x_mm: float, up_mm: float) -> None:
        """On a point, it chooses that. Elsewhere it marks one, with the units that are typed."""
        away = [
            dist(face_chart.place_of(each).toTuple(), (x_mm, up_mm)) for each in self._injections
        ]
        if away and min(away) <= face_chart.DOT_MM:
            self._chosen = away.index(min(away))
            self.units.setText(f"{self._injections[self._chosen].units:g}")
            self.muscle.setText(self._injections[self._chosen].muscle)
        elif len(away) < MOST_INJECTIONS:
            try:
                units = parse_units(self.units.text())
            except HemifaceError:
                self.fault.say("Type the units first, and then press the point.", theme.FLAG)
                self.units.setFocus()
                return
            # It is not left chosen, or typing the next point's units would change this one's.
            self._injections.append(injection_at(round(x_mm, 1) or 0.1, round(up_mm, 1), units))
            self._chosen = None
        self.units.setFocus()
        self.units.selectAll()
        self._show()

    def _set_units(self) -> None:
        if self._chosen is not None:
            with suppress(HemifaceError):
                self._change(units=parse_units(self.units.text()))

    def _take_muscle(self) -> None:
        if self._chosen is not None:
            self._change(muscle=self.muscle.text().strip())

    def _change(self, **changes: object) -> None:
        assert self._chosen is not None
        self._injections[self._chosen] = replace(self._injections[self._chosen], **changes)
        self._show()

    def _remove(self) -> None:
        assert self._chosen is not None
        del self._injections[self._chosen]
        self._chosen = None
        self._show()

    def _as_last_time(self) -> None:
        if last := last_injections(self._code, self.treatment.day):
            self._injections, self._chosen, self._of = list(last.injections), None, last.product
            self.product.setText(last.product)
            self._show()

    def _show(self) -> None:
        treatment, chosen = self.treatment, self._chosen
        self.chart.set((treatment.injections, chosen))
        self.again.setEnabled(
            not self._injections and bool(last_injections(self._code, treatment.day))
        )
        for widget in (self.site, self.muscle, self.remove):
            widget.setEnabled(chosen is not None)
        if chosen is None:
            self.site.setCurrentIndex(-1)
            self.muscle.clear()
        else:
            self.site.choose(self._injections[chosen].site)
        lines = [f"{place}: {units:g}" for place, units in words.injected(treatment).items()]
        total = (
            f"In all {words.dose(replace(treatment, product=treatment.product or 'the product'))}"
        )
        self.totals.say(
            "\n".join([total, "", *lines]) if lines else _HINT, theme.TEXT if lines else theme.MUTED
        )
        self.fault.clear()
