"""What any window on a run shows of its recording: the indicator, and the question on closing."""

from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QWidget

from hemiface.bus.client import Client
from hemiface.screens import theme, wording
from hemiface.screens.controls import Brush, Painted
from hemiface.screens.dialogs import Question
from hemiface.store.recorder_messages import RECORDER, RecorderState

RED = "#ff5a5f"  # red is never used without the word beside it


def recorder_state(client: Client) -> RecorderState:
    """The recorder's state. It counts as not recording unless the monitor still says that it is."""
    state = client.mode(RECORDER, RecorderState)
    return RecorderState() if state is None or (state.recording and client.lost) else state


class RecordingIndicator(Painted[RecorderState]):
    """Call `follow` from the window's `refresh`."""

    def __init__(self) -> None:
        super().__init__(RecorderState())
        self.setFixedSize(290, theme.TOUCH_PX)

    def follow(self, client: Client) -> None:
        state = recorder_state(client)
        if state.warning != self.value.warning:
            self.setAccessibleDescription(state.warning)
        self.set(state)

    @property
    def words(self) -> tuple[str, str]:
        state = self.value
        if not state.recording:
            if state.warning:
                return "Recording stopped", "Disk full or failed, or folder gone"
            return "Not recording", "The session is saved" if state.folder else ""
        what = "Recording video" if state.video else "Recording numbers"
        detail = (
            "The disk is nearly full" if state.warning else "" if state.video else "No pictures"
        )
        return f"{what}  {wording.clock(state.elapsed_s)}", detail

    def draw(self, brush: Brush, width: int, height: int) -> None:
        state, (title, detail) = self.value, self.words
        brush.block(QRectF(0, 0, width, height), theme.FLAG if state.warning else theme.CARD, 10)
        brush.block(QRectF(14, height / 2 - 8, 16, 16), RED if state.recording else theme.LINE, 8)
        inks = (theme.TEXT if state.recording else theme.MUTED, theme.MUTED)
        inks = (theme.BACKGROUND, theme.BACKGROUND) if state.warning else inks
        line = QRectF(42, 2, width - 48, height - (20 if detail else 4))
        brush.text(line, title, colour=inks[0], bold=True)
        brush.text(QRectF(42, height - 23, width - 48, 20), detail, theme.SMALL_PX, inks[1])


def may_close(window: QWidget, client: Client) -> bool:
    """For `closeEvent` of a window whose closing ends the run. Asks if that ends a recording."""
    if not recorder_state(client).recording:
        return True
    detail = "Closing this window ends the recording. What has been recorded is kept."
    return bool(Question(window, "Stop recording?", detail, "Stop and close", "Go on").exec())
