"""The review's page."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRectF, QTimer
from PySide6.QtWidgets import QWidget

from hemiface.errors import HemifaceError
from hemiface.files import printable
from hemiface.lab.logic.review import Review
from hemiface.lab.ui import actions
from hemiface.lab.ui.actions import Actions
from hemiface.lab.ui.player import Player
from hemiface.lab.ui.screen import ReviewPicture
from hemiface.lab.ui.timeline import Overview, Timeline
from hemiface.offers import offered
from hemiface.screens import theme
from hemiface.screens.application import application
from hemiface.screens.controls import Brush, Button, More, Painted
from hemiface.screens.dialogs import Question, ask, show_message
from hemiface.screens.forms import bind
from hemiface.screens.jobs import run_job
from hemiface.screens.layout import across, down
from hemiface.screens.pages import Page, open_page, run_alone
from hemiface.screens.raters import RaterForm, rater_or_ask
from hemiface.store import holdings
from hemiface.store.preferences import chosen_rater
from hemiface.store.ratings import Correction
from hemiface.store.session import Progress, Session
from hemiface.tracking.landmarks import NAMES

NUDGE_PX = 0.5


class AnalysisForm(Question):
    """The choice of an analysis. Accepted with its `number`, or with None for a new one."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        self.number: int | None = None
        buttons = []
        for each in session.analyses():
            name = "Original" if each.number == 1 else f"From the {each.made_from}"
            made = f"{each.made_at:%d %b %Y}, Hemiface {each.software.hemiface}"
            button = Button(f"{each.number}.  {name}: {made}", partial(self._choose, each.number))
            button.light(each.number == session.analysis.number)
            buttons.append(button)
        detail = "A new analysis is kept beside the earlier ones, which never change."
        super().__init__(parent, "Analyses", detail, "Analyse again", "Cancel", *buttons)

    def _choose(self, number: int) -> None:
        self.number = number
        self.accept()


class _Caption(Painted[tuple[str, str, theme.Ink]]):
    def draw(self, brush: Brush, width: int, height: int) -> None:
        title, detail, colour = self.value
        brush.block(QRectF(0, 0, width, height), theme.CARD, 10)
        if detail:
            brush.text(QRectF(14, 3, width - 24, 26), title, colour=colour, bold=True)
            brush.text(QRectF(14, 27, width - 24, 21), detail, theme.SMALL_PX, theme.MUTED)
        else:
            brush.text(QRectF(14, 0, width - 24, height), title, 14, colour, wrap=True)


class _Keys(Painted[None]):
    def __init__(self) -> None:
        super().__init__(None)
        self.setFixedSize(620, 30 * len(actions.KEYS))

    def draw(self, brush: Brush, width: int, height: int) -> None:
        for number, (key, action) in enumerate(actions.KEYS.items()):
            brush.text(QRectF(0, 30 * number, 120, 30), key, colour=theme.ACCENT, bold=True)
            brush.text(QRectF(120, 30 * number, width - 120, 30), action)


class ReviewPage(Page):
    """The review of one session. While it is open, its patient cannot be deleted."""

    def __init__(self, review: Review) -> None:
        super().__init__("")
        self.player = player = Player(_with_frames(review))
        self.acts = acts = Actions(self, player)
        self.view, self.timeline = ReviewPicture(player), Timeline(player)
        self.caption = _Caption(("", "", theme.TEXT))
        self.caption.setFixedHeight(theme.TOUCH_PX + 4)
        self.buttons: dict[str, Button] = {}
        self.more = More()
        self.held.enter_context(holdings.using(review.session.metadata.patient))
        self.held.callback(player.pause)
        self._lay_out()
        self._bind_keys()
        self.view.point_moved.connect(lambda new: acts.change(lambda: player.review.correct(new)))
        self.timeline.drawn_out.connect(acts.add)
        self.timeline.opened.connect(acts.edit)
        self.timeline.moved.connect(lambda *to: acts.change(lambda: player.review.move(*to)))
        self.timeline.retimed.connect(lambda *to: acts.change(lambda: player.review.retime(*to)))
        player.failed.connect(acts.say)
        self.view.taken.connect(self._refresh)
        player.changed.connect(self._refresh)
        self._introduce()

    def _made(self, *buttons: tuple[str, str, Callable[[], object]]) -> list[Button]:
        """Each is a name, a key and an action."""
        for name, key, action in buttons:
            self.buttons[name] = button = Button(name, action, tip=key)
            bind(button, key, action, repeat=key in ("Left", "Right"))
        return [self.buttons[name] for name, _, _ in buttons]

    def _lay_out(self) -> None:
        player, acts = self.player, self.acts
        *tools, export = self._made(
            ("Undo", "Ctrl+Z", acts.undo),
            ("Hide machine", "H", self._toggle_blind),
            ("Export", "Ctrl+E", self._export),
        )
        export.light(True)
        transport = self._made(
            ("◂", "Left", partial(player.step, -1)),
            ("Play", "Space", player.toggle),
            ("▸", "Right", partial(player.step, 1)),
            ("Speed", "S", player.slow),
            ("◂ Flag", "Shift+F", partial(acts.jump, "involuntary", -1)),
            ("Flag ▸", "F", partial(acts.jump, "involuntary", 1)),
        )
        chosen = self._made(
            ("Confirm", "C", partial(acts.judge, True)),
            ("Reject", "X", partial(acts.judge, False)),
            ("Edit", "Return", acts.edit),
            ("Delete", "Del", acts.delete),
            ("Reset point", "Backspace", self._reset_point),
            ("−", "-", partial(player.zoom, 2)),
            ("+", "+", partial(player.zoom, 0.5)),
        )
        for name, spoken in {
            "◂": "Frame back",
            "▸": "Frame on",
            "−": "Wider",
            "+": "Closer",
        }.items():
            self.buttons[name].setAccessibleName(spoken)
        left = down((self.view, 1), across(*transport, gap_px=6), gap_px=6)
        foot = across((self.caption, 1), *chosen, gap_px=6)
        right = down((self.timeline, 1), Overview(player), foot, gap_px=6)
        body = down((across((left, 38), (right, 62)), 1), acts.keys, gap_px=8)
        self.lay_out(body, *tools, self.more, main=export)

    def _bind_keys(self) -> None:
        player, acts, view = self.player, self.acts, self.view
        keys: dict[str, Callable[[], object]] = {
            "Shift+Left": partial(player.skip, -1),
            "Shift+Right": partial(player.skip, 1),
            "Home": partial(player.seek, 0),
            "End": lambda: player.seek(len(player.review.times_s)),
            "A": partial(acts.jump, "annotation", 1),
            "Shift+A": partial(acts.jump, "annotation", -1),
            "M": acts.move_here,
            "[": acts.start_here,
            "]": acts.end_here,
            "=": partial(player.zoom, 0.5),
            "Ctrl+Y": acts.redo,
            ".": partial(view.next_point, 1),
            ",": partial(view.next_point, -1),
            "Ctrl+Left": partial(view.nudge, -NUDGE_PX, 0),
            "Ctrl+Right": partial(view.nudge, NUDGE_PX, 0),
            "Ctrl+Up": partial(view.nudge, 0, -NUDGE_PX),
            "Ctrl+Down": partial(view.nudge, 0, NUDGE_PX),
        }
        for key, action in keys.items():
            bind(self, key, action, repeat=True)

    def _introduce(self) -> None:
        """Sets the parts of the window that change only with the rater or the analysis."""
        review, jump = self.player.review, self.acts.jump
        session = review.session
        about = f"{actions.subtitle(session)}  ·  Rater: {review.rater}"
        self.set_title(actions.title(session), about)
        self.more.offer(
            {
                "Redo\tCtrl+Shift+Z": self.acts.redo,
                "Next peak\tP": partial(jump, "movement", 1),
                "Peak before\tShift+P": partial(jump, "movement", -1),
                "The face, or the whole picture\tV": self.view.toggle_whole,
                "Map of movement\tK": self.view.toggle_map,
                "Another rater\tCtrl+U": self._change_rater,
                "Analyses\tCtrl+A": self._choose_analysis,
                "Keys\tF1": lambda: show_message(self, "Keys", "", _Keys()),
            }
        )
        if fault := session.video_fault():
            self.acts.say(fault)
        self._refresh()

    def _refresh(self) -> None:
        player, acts, buttons = self.player, self.acts, self.buttons
        review, flag = player.review, acts.flag
        verdict = flag and review.verdict(flag)
        buttons["Play"].say("Pause" if player.playing else "Play")
        buttons["Speed"].say(f"{player.speed:g}×")
        buttons["Undo"].setEnabled(review.can_undo)
        buttons["Hide machine"].light(review.blind)
        buttons["Confirm"].light(bool(verdict and verdict.confirmed))
        buttons["Reject"].light(bool(verdict and not verdict.confirmed))
        for name in ("◂ Flag", "Flag ▸"):
            buttons[name].setEnabled(not review.blind)
        shown = {"Confirm": flag, "Reject": flag, "Edit": acts.own, "Delete": acts.own}
        for name, subject in {**shown, "Reset point": self._moved_point()}.items():
            buttons[name].setVisible(subject is not None)
        acts.keys.show_open(review.open_spans)
        self.caption.set((acts.news, "", theme.FLAG) if acts.news else actions.chosen(player))

    def _moved_point(self) -> Correction | None:
        point, review = self.view.point, self.player.review
        moves = [] if point is None or review.blind else review.moves(self.player.frame)
        return next((move for move in moves if move.point == NAMES[point or 0]), None)

    def _reset_point(self) -> None:
        if old := self._moved_point():
            self.acts.change(lambda: self.player.review.uncorrect(old))

    def _toggle_blind(self) -> None:
        self.player.review.hide_machine(not self.player.review.blind)
        self.player.selected = None
        self.player.refresh()

    def _change_rater(self) -> None:
        if ask(RaterForm(self)):
            self._open("Opening", lambda _: self.player.review.session, chosen_rater())

    def _choose_analysis(self) -> None:
        session = self.player.review.session
        form = AnalysisForm(self, session)
        if not form.exec():
            return
        if (number := form.number) is not None:
            self._open("Opening", lambda _: Session(session.folder, number))
        else:
            from hemiface.lab.storage.reanalysis import reanalyse  # loads the networks' runtime

            self._open("Analysing again", lambda progress: reanalyse(session, progress=progress))

    def _open(self, title: str, find: Callable[[Progress], Session], rater: str = "") -> None:
        old = self.player.review
        self.player.pause()
        if review := run_job(
            self,
            title,
            lambda progress: _with_frames(Review(find(progress), rater or old.rater, old.blind)),
        ):
            self.player.open(review)
            self._introduce()

    def _export(self) -> None:
        from hemiface.lab.ui.exporting import export  # it would slow every opening

        player, review = self.player, self.player.review
        player.pause()
        stretch_s = (player.start_s, player.start_s + player.span_s)
        export(self, review.session, review.rater if review.has_moves else None, stretch_s)


def _with_frames(review: Review) -> Review:
    if not len(review.times_s):
        raise HemifaceError(
            f"{printable(review.session.folder)} ended before its first frame, so there is "
            "nothing to review: record it again."
        )
    return review


def open_review(parent: QWidget, folder: Path) -> None:
    """On top of the page that holds `parent`."""
    rater = rater_or_ask(parent)

    def read(_progress: Progress) -> Review:
        (session := Session(folder)).check()
        offered("reveal")(folder)
        return Review(session, rater)

    if review := run_job(parent, "Opening", read):
        open_page(parent, ReviewPage(review))


def run(review: Review, duration_s: float | None) -> None:
    """As a command's only window."""
    if duration_s:
        QTimer.singleShot(round(1000 * min(duration_s, 86400)), application().quit)
    run_alone(lambda: ReviewPage(review))
