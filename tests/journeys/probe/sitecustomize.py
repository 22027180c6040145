"""Python loads this into every process of a journey. It only looks: each process that opens a
window lists what that shows, and where, so that a real pointer can be sent there."""

import json
import os
import sys
from importlib.machinery import PathFinder
from pathlib import Path


def _seen(window):
    from PySide6 import QtWidgets as w
    from PySide6.QtCore import QRect

    scale = window.devicePixelRatio()

    def at(widget, box, text, pressable):
        centre = widget.mapToGlobal(box.center())
        return [
            text,
            round(centre.x() * scale),
            round(centre.y() * scale),
            pressable and widget.isEnabled(),
        ]

    if isinstance(window, w.QMenu):
        for action in window.actions():
            yield at(window, window.actionGeometry(action), action.text(), action.isEnabled())
    for each in window.findChildren(w.QWidget):
        if not each.isVisible() or each.window() is not window:
            continue
        if isinstance(each, w.QAbstractItemView) and not isinstance(each, w.QHeaderView):
            model = each.model()
            for row in range(min(model.rowCount(each.rootIndex()), 50)):
                index = model.index(row, 0, each.rootIndex())
                box = each.visualRect(index) & each.viewport().rect()
                if not box.isEmpty():
                    yield at(each.viewport(), box, str(index.data()), True)
            if each.objectName() == "qt_calendar_calendarview":
                for index in (model.index(r, c) for r in range(1, 7) for c in range(7)):
                    yield at(each.viewport(), each.visualRect(index), f"day {index.data()}", True)
        elif isinstance(each, w.QAbstractButton):
            ticked = isinstance(each, w.QCheckBox)  # which is pressed on its box
            box = each.rect().adjusted(0, 0, (30 - each.width()) * ticked, 0)
            yield at(each, box, each.text().replace("&", "") or each.accessibleName(), True)
            if each.text() and each.accessibleName():
                yield at(each, each.rect(), f"[{each.accessibleName()}]", True)
        elif isinstance(each, w.QComboBox | w.QLineEdit | w.QPlainTextEdit | w.QSlider):
            yield at(each, each.rect(), f"[{each.accessibleName()}]", True)
        elif hasattr(each, "handles"):  # a drawing, with places to press or drag
            for name, place in each.handles().items():
                if isinstance(name, str):  # the review numbers its points
                    yield at(each, QRect(place.toPoint(), place.toPoint()), f"<{name}>", True)
        elif hasattr(each, "show_faces"):
            yield at(each, each.rect(), str([face[1] for face in each.value]), False)
        elif hasattr(each, "blocks"):  # a document
            for line in each.text.splitlines():
                yield at(each, each.rect(), line, False)
        elif isinstance(each, w.QLabel):
            yield at(each, each.rect(), each.text(), False)
        elif isinstance(value := vars(each).get("value"), str | tuple):
            yield at(each, each.rect(), str(value)[:1200], False)


def _report(app):
    windows = [each for each in app.topLevelWidgets() if each.isVisible()]
    front = app.activePopupWidget() or app.activeModalWidget()
    listed = [
        {
            "kind": type(each).__name__,
            "id": int(each.winId()),
            "active": each.isActiveWindow() or each is app.activePopupWidget(),
            "box": [round(n * each.devicePixelRatio()) for n in each.geometry().getRect()],
            "least": each.minimumSizeHint().toTuple(),
            "seen": list(_seen(each)),
        }
        for each in ([front] if front else windows)
    ]
    path = Path(os.environ["JOURNEY_SEEN"], str(os.getpid()))
    path.with_suffix(".new").write_text(json.dumps(listed))
    path.with_suffix(".new").replace(path.with_suffix(".json"))


def _watching(application):
    def start(*arguments):
        from PySide6.QtCore import QTimer

        app = application(*arguments)
        if not app.findChild(QTimer, "probe"):
            timer = QTimer(app, objectName="probe", interval=150)
            timer.timeout.connect(lambda: _report(app))
            timer.start()
        return app

    return start


class _Finder:
    @staticmethod
    def find_spec(name, path, _target=None):
        if name != "hemiface.screens.application":
            return None
        spec = PathFinder.find_spec(name, path)
        load = spec.loader.exec_module

        def load_and_watch(module):
            load(module)
            module.application = _watching(module.application)

        spec.loader.exec_module = load_and_watch
        return spec


sys.meta_path.insert(0, _Finder)
