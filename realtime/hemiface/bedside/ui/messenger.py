"""Which messages leave a bed or a ward, and when. They never name the patient."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf

from hemiface.bedside import words
from hemiface.bedside.network.notify import GIVE_UP_S, Delivery, addresses
from hemiface.bedside.ui.following import BedDisplay
from hemiface.errors import HemifaceError
from hemiface.store.places import data_folder
from hemiface.store.small_files import Versioned, read_json, write_json

WARD = "ward"  # the name under which a ward's setting is kept
REPEAT_PATIENT_S, REPEAT_OTHER_S = 2 * 60.0, 10 * 60.0
RETRY_S = 15.0
_FAREWELL_S = 10.0
UNDELIVERED = "A message could not be delivered: check the network and the address."

Calls = dict[str, words.Words]  # by topic, the most urgent first


class Addresses(Versioned, frozen=True):
    """Where messages go: all to `url`, and to `escalate` a stroke's sign that nobody assesses."""

    url: str = ""
    escalate: str = ""


NOWHERE = Addresses()


@dataclass
class _Outbox:
    """What one address has been told of one bed."""

    url: str
    sent: frozenset[str] = frozenset()
    sent_s: float = -inf
    sending: Delivery | None = None
    topics: frozenset[str] = frozenset()  # what the message that is being sent is about
    tried_s: float = -inf
    failed: bool = False

    def step(self, shown: BedDisplay, calls: Calls, now_s: float) -> None:
        if self.sending:
            delivered = self.sending.delivered
            if delivered is None and now_s - self.tried_s < GIVE_UP_S:
                return
            self.sending, self.failed = None, not delivered
            if delivered:
                self.sent, self.sent_s = self.topics, now_s
        self.sent &= frozenset(calls)
        news = not calls.keys() <= self.sent
        again = now_s - self.sent_s >= (REPEAT_PATIENT_S if shown.alarm else REPEAT_OTHER_S)
        rested = not self.failed or now_s - self.tried_s >= RETRY_S
        if calls and (news or again) and rested:
            self.sending = _send(self.url, shown.name, calls)
            self.topics, self.tried_s = frozenset(calls), now_s


class Messenger:
    """The sender for a bed or a ward, by its `name`. An address that the command gave overrides
    the one set on screen."""

    def __init__(self, name: str, given: Addresses = NOWHERE) -> None:
        self.given, self._unread = given, ""
        self._path = data_folder() / "notify" / f"{name}.json"
        self._outboxes: dict[tuple[str, str], _Outbox] = {}
        try:
            self._use(read_json(self._path, Addresses) or given)
        except HemifaceError as error:
            self._use(given)
            self._unread = "" if given.url else f"No messages are sent. {error}"

    @property
    def problem(self) -> str:
        failed = any(outbox.failed for outbox in self._outboxes.values())
        return UNDELIVERED if failed else self._unread

    def choose(self, chosen: Addresses) -> None:
        """An empty address switches its messages off. What the command gave is not stored."""
        self._use(chosen)
        self._unread, self._outboxes = "", {}
        url = "" if self.given.url else chosen.url
        write_json(self._path, Addresses(url, "" if self.given.escalate else chosen.escalate))

    def test(self, urls: str, sender: str) -> list[Delivery]:
        calls = {"": words.Words("test", "Hemiface will send its advisories here.")}
        return [_send(url, sender, calls) for url in addresses(urls)]

    def step(self, beds: Mapping[str, BedDisplay], now_s: float) -> None:
        for key, shown in beds.items():
            late = _late(shown)
            for url in dict.fromkeys((*self._first, *self._second)):
                calls = _calls(shown) if url in self._first else late
                self._outboxes.setdefault((key, url), _Outbox(url)).step(shown, calls, now_s)

    def farewell(self, sender: str, said: words.Words) -> None:
        """Sends one last message, to every address, and waits a little for it."""
        for delivery in [_send(url, sender, {"": said}) for url in {*self._first, *self._second}]:
            delivery.join(_FAREWELL_S)

    def close(self) -> None:
        for outbox in self._outboxes.values():
            if outbox.sending:
                outbox.sending.join(_FAREWELL_S / len(self._outboxes))

    def _use(self, chosen: Addresses) -> None:
        given = self.given
        self.used = Addresses(given.url or chosen.url, given.escalate or chosen.escalate)
        self._first, self._second = (
            addresses(urls) if urls.strip() else [] for urls in (self.used.url, self.used.escalate)
        )


def _send(url: str, sender: str, calls: Calls) -> Delivery:
    lines = (f"{sender}: {call.title}. {call.detail}" for call in calls.values())
    return Delivery(url, f"{sender}: {next(iter(calls.values())).title}", "\n".join(lines))


def _late(shown: BedDisplay) -> Calls:
    """A bed that is lost cannot be acknowledged, so its alarm is late at once."""
    state = shown.state
    stranded = (each for each in state.calling if each.stroke_sign and shown.alarm and shown.notice)
    late = stranded if shown.lost else state.escalated
    return {f"{each.id} late": words.escalation(each, shown.clock) for each in late}


def _calls(shown: BedDisplay) -> Calls:
    """The problems that someone should come for."""
    state, calls = shown.state, {}
    if shown.lost and not (shown.alarm or shown.notice):
        return {}
    for each in state.calling:
        if each.about_patient or not shown.lost:
            calls[f"{each.id} {each.worsened_s}"] = words.message(each, shown.clock)
    if shown.lost and shown.notice:
        calls["lost"] = shown.watching
    elif state.overdue and not shown.lost:
        since = f"Someone is needed at its screen, since {shown.clock(state.asked_s)}."
        calls[str(state.question)] = words.Words("Not fully watched", since)
    return calls
