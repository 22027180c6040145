"""Which messages leave a bed or a ward, and when. They never name the patient."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import inf

from hemiface.bedside import words
from hemiface.bedside.network.notify import Delivery
from hemiface.bedside.ui.following import BedDisplay
from hemiface.errors import HemifaceError
from hemiface.store.places import data_folder
from hemiface.store.small_files import Versioned, read_json, write_json

WARD = "ward"  # the name under which a ward's setting is kept
REPEAT_PATIENT_S, REPEAT_OTHER_S = 2 * 60.0, 10 * 60.0
RETRY_S = 15.0
GIVE_UP_S = 30.0  # on a server that neither answers nor hangs up
_FAREWELL_S = 5.0
UNDELIVERED = "A message could not be delivered: check the network and the address."


class Setting(Versioned, frozen=True):
    url: str = ""


@dataclass
class _Outbox:
    sent: frozenset[str] = frozenset()
    sent_s: float = -inf
    sending: Delivery | None = None
    topics: frozenset[str] = frozenset()  # what the message that is being sent is about
    tried_s: float = -inf
    failed: bool = False


class Messenger:
    """`name` is the bed's or the ward's. A URL from the command overrides the one set on screen."""

    def __init__(
        self, name: str, url: str = "", send: Callable[[str, str, str], Delivery] = Delivery
    ) -> None:
        self.url, self.fixed, self.problem = url, bool(url), ""
        self._path, self._send = data_folder() / "notify" / f"{name}.json", send
        self._outboxes: dict[str, _Outbox] = {}
        try:
            self.url = url or (read_json(self._path, Setting) or Setting()).url.strip()
        except HemifaceError as error:
            self.problem = f"No messages are sent. {error}"

    def choose(self, url: str) -> None:
        """An empty one switches messages off."""
        self.url, self.problem, self._outboxes = url, "", {}
        write_json(self._path, Setting(url))

    def test(self, url: str, sender: str) -> Delivery:
        return self._send(url, f"{sender}: test", "Hemiface will send its advisories here.")

    def step(self, beds: Mapping[str, BedDisplay], now_s: float) -> None:
        for key, shown in beds.items() if self.url else ():
            outbox, calls = self._outboxes.setdefault(key, _Outbox()), _calls(shown)
            if outbox.sending and not self._settle(outbox, outbox.sending.delivered, now_s):
                continue
            outbox.sent &= frozenset(calls)
            news = not calls.keys() <= outbox.sent
            again = now_s - outbox.sent_s >= (REPEAT_PATIENT_S if shown.alarm else REPEAT_OTHER_S)
            rested = not outbox.failed or now_s - outbox.tried_s >= RETRY_S
            if calls and (news or again) and rested:
                title = f"{shown.name}: {next(iter(calls.values())).title}"
                body = "\n".join(f"{shown.name}: {c.title}. {c.detail}" for c in calls.values())
                outbox.sending = self._send(self.url, title, body)
                outbox.topics, outbox.tried_s = frozenset(calls), now_s

    def close(self) -> None:
        for outbox in self._outboxes.values():
            if outbox.sending:
                outbox.sending.join(_FAREWELL_S / len(self._outboxes))

    def _settle(self, outbox: _Outbox, delivered: bool | None, now_s: float) -> bool:
        """False while the message is still on its way."""
        if delivered is None and now_s - outbox.tried_s < GIVE_UP_S:
            return False
        outbox.sending, outbox.failed = None, not delivered
        if delivered:
            outbox.sent, outbox.sent_s = outbox.topics, now_s
        self.problem = "" if delivered else UNDELIVERED
        return True


def _calls(shown: BedDisplay) -> dict[str, words.Words]:
    """The problems that someone should come for, by topic, the most urgent first."""
    state, calls = shown.state, {}
    if shown.lost and not (shown.alarm or shown.notice):
        return {}
    for each in state.calling:
        if each.about_patient or not shown.lost:
            calls[str(each.id)] = words.message(each, shown.clock)
    if shown.lost and shown.notice:
        calls["lost"] = shown.watching
    elif state.overdue and not shown.lost:
        since = f"Someone is needed at its screen, since {shown.clock(state.asked_s)}."
        calls[str(state.question)] = words.Words("Not fully watched", since)
    return calls
