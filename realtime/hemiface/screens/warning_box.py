"""The warnings, which lead every screen that shows a result."""

from collections.abc import Sequence

from hemiface.screens import theme
from hemiface.screens.controls import Text

_STYLE = f"color: {theme.TEXT}; background: {theme.DANGER}; border-radius: 10px; padding: 8px 16px;"


class WarningBox(Text):
    """It takes no room while there is none."""

    def __init__(self) -> None:
        super().__init__()
        self.setFont(theme.font(theme.BODY_PX, bold=True))
        self.setStyleSheet(_STYLE)
        self.hide()

    def set(self, lines: Sequence[str]) -> None:
        self.setText("\n".join(f"Warning: {line}" for line in lines))
        self.setVisible(bool(lines))
