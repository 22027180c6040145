"""Choosing what to look through: a camera by its name, the demo, or a video."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QComboBox, QVBoxLayout, QWidget

from hemiface.assets import DEMO_CLIP
from hemiface.errors import printable
from hemiface.live.capture import devices
from hemiface.live.capture.devices import Device
from hemiface.live.viewfinder import Viewfinder, wait_for_all
from hemiface.screens import theme
from hemiface.screens.choosing import choose_media
from hemiface.screens.controls import Button, Text
from hemiface.screens.forms import Choice, Tick
from hemiface.screens.jobs import Background
from hemiface.screens.layout import across, card, fill
from hemiface.screens.mirror_check import MirrorCheck
from hemiface.screens.source_preview import SourcePreview
from hemiface.store.patients import DEMO as DEMO_PATIENT
from hemiface.store.preferences import load_preferences, remember, remember_mirroring

_DRAW_MS, _LIST_MS = 60, 3000
_PICK = "Choose a video file…"


@dataclass(frozen=True)
class ChosenSource:
    name: str
    argument: str  # as a command takes it
    camera: Device | None = None


DEMO = ChosenSource("Demo: a simulated patient", str(DEMO_CLIP))


class SourceCard(QWidget):
    """The choice of camera, with its picture. `source` is None until the cameras have been listed,
    and when the chosen one has gone."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.source: ChosenSource | None = None
        self._cameras: list[ChosenSource] | None = None
        self._file: ChosenSource | None = None
        self._finder: Viewfinder | None = None
        self._closing: list[Viewfinder] = []
        self._in_use: Collection[str] = ()
        self._wanted = self._retrying = False
        self.choice = Choice("Camera", {})
        self.choice.setPlaceholderText("Looking for cameras")
        self.choice.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.choice.activated.connect(self._pick)
        self.preview, self.note = SourcePreview(), Text(size_px=15)
        self.check = Button("Check left and right", self.check_mirroring)
        self.mirrored = Tick("It is a mirror image")
        self.mirrored.toggled.connect(self._describe)
        self.video = Button("Use a video", self._choose_file)
        foot = across((self.note, 1), self.check, self.mirrored, self.video)
        foot.setMinimumHeight(theme.TOUCH_PX + 14)
        fill(self, QVBoxLayout(), [card(self.choice, (self.preview, 1), foot)])
        self._listing = Background(self, self._listed)
        for interval_ms, action in ((_DRAW_MS, self._draw), (_LIST_MS, self._list)):
            timer = QTimer(self, interval=interval_ms)
            timer.timeout.connect(action)
            timer.start()
        self._listing.ask(devices.list_cameras)
        self._describe()

    def set_active(self, wanted: bool, in_use: Collection[str]) -> None:
        """A camera is on only while its picture can be seen, and no other screen has it."""
        woken = wanted and not self._wanted
        self._wanted, self._in_use = wanted, in_use
        self._settle()
        if woken:
            self._list()

    def released(self) -> Callable[[], None]:
        """Returns a function that waits until every stopped preview has freed its camera. Call that
        on another thread."""
        return partial(wait_for_all, tuple(self._closing))

    def is_mirrored(self) -> bool | None:
        """None for a camera that has not had its check."""
        if self.source and self.source.camera:
            return load_preferences().mirrors.get(self.source.camera.identity)
        return self.source != DEMO and self.mirrored.isChecked()

    def check_mirroring(self) -> bool:
        if not (self.source and (camera := self.source.camera)):
            return False
        check = MirrorCheck(
            self, camera.name, lambda: self._finder if self._shows(camera) else None
        )
        if done := bool(check.exec()):
            remember_mirroring(camera, check.mirrored)
            self._describe()
        check.deleteLater()
        return done

    def _shows(self, camera: Device) -> bool:
        return self.source is not None and self.source.camera == camera

    def _sources(self) -> list[ChosenSource]:
        return [*(self._cameras or ()), DEMO, *filter(None, [self._file])]

    def _list(self) -> None:
        if self._wanted and not self._listing.busy:
            self._listing.ask(devices.list_cameras)
            # A camera may be free by now or, on macOS, have been allowed.
            if self._finder and self._finder.problem and self.source and self.source.camera:
                self._stop(retrying=True)
                self._settle()

    def _listed(self, found: list[Device]) -> None:
        cameras = [ChosenSource(each.name, each.source, each) for each in found]
        if cameras == self._cameras:
            return
        had, self._cameras, old = self._cameras, cameras, self.source
        name = old.name if old and old.camera else load_preferences().camera
        usual = next((each for each in cameras if each.name == name), None)
        if old is None or (old == DEMO and not had):
            first = cameras[0] if cameras else DEMO
            self._use(usual or (first if not had else None))
        else:  # Never switch to another camera unasked, since it may be looking at another bed.
            self._use(usual if old.camera else old)

    def _pick(self, index: int) -> None:
        sources = self._sources()
        if index == len(sources):
            self._choose_file()
            return
        self._use(sources[index])
        if sources[index].camera:
            remember(camera=sources[index].name)

    def _choose_file(self) -> None:
        if chosen := choose_media(self, "Choose a video", several=False):
            self.use_file(chosen[0])
        else:
            self._use(self.source)

    def use_file(self, path: Path) -> None:
        self._file = ChosenSource(f"Video: {printable(path.name)}", str(path.absolute()))
        self.mirrored.setChecked(False)
        self._use(self._file)

    def _use(self, source: ChosenSource | None) -> None:
        sources = self._sources()
        self.choice.setPlaceholderText("Choose a camera")
        self.choice.clear()
        self.choice.addItems([*(each.name for each in sources), _PICK])
        self.choice.setCurrentIndex(sources.index(source) if source else -1)
        if source != self.source:
            self._stop()
            self.source = source
            self.changed.emit()
        self._settle()
        self._describe()

    def _settle(self) -> None:
        source = self.source
        taken = bool(source and source.camera and source.argument in self._in_use)
        self.check.setEnabled(not taken)
        if source is None or taken or (source.camera and not self._wanted):
            self._stop()
            gone = "The camera has been unplugged." if self._cameras is not None else ""
            self.preview.say(
                "This camera is in use in another window." if taken else gone * (not source)
            )
        elif self._finder is None and self._wanted:
            self._finder = Viewfinder(source.argument)

    def _stop(self, retrying: bool = False) -> None:
        self._retrying = retrying  # the reason for the last failure then stays up
        if self._finder:
            self._finder.stop()
            self._closing = [*self._closing[-3:], self._finder]
            self._finder = None
        if not retrying:
            self.preview.say("")

    def _draw(self) -> None:
        if self._finder and self._finder.problem:
            self.preview.say(self._finder.problem)
        elif self._finder and self._finder.picture is not None:
            self.preview.show_picture(self._finder.picture)
        elif self._finder and not self._retrying:
            self.preview.say("Waiting for a picture")

    def _describe(self) -> None:
        source, mirrored = self.source, self.is_mirrored()
        camera, colour = bool(source and source.camera), theme.MUTED
        self.check.setVisible(camera)
        self.check.setText("Check left and right" if mirrored is None else "Check again")
        self.mirrored.setVisible(source is not None and source == self._file)
        self.video.setVisible(source == DEMO)
        self.preview.mark(mirrored)
        if source == DEMO:
            none = "" if self._cameras else "No camera was found. "
            words = f"{none}Demo sessions are kept apart, under “{DEMO_PATIENT.code}”."
        elif mirrored is None:
            words, colour = "Some cameras swap left and right. This one is not checked.", theme.FLAG
        elif camera:
            words = "Checked: this camera " + (
                "mirrors, which is undone." if mirrored else "does not mirror."
            )
        else:
            words = "R and L mark the patient's right and left." if source else ""
        self.note.say(words, colour)
