"""Beds as a viewer knows them: what to show of each, which comes first, and when to sound."""

import re
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from math import inf
from typing import NamedTuple

from hemiface.bedside import words
from hemiface.bedside.logic import orders
from hemiface.bedside.logic.advisory import Advisory
from hemiface.bedside.logic.state import BedState, Urgency
from hemiface.bedside.network.pairing import Pairing
from hemiface.bedside.network.remote import RemoteClient
from hemiface.bedside.storage.stay import end_stay
from hemiface.bedside.ui.stopped_beds import expected_beds, last_saved
from hemiface.bedside.words import Clock, Words
from hemiface.bus.address import BED, Address, running
from hemiface.bus.client import Client
from hemiface.live.sound.speaker import Speaker
from hemiface.store.stays import beds_folder

# A restart takes less than this, so the ward is not alerted sooner.
QUIET_LOST_S = 15.0
NOTICE_EVERY_S = 30.0
_CLOCK_SLACK_S = 3.0  # within it the times on screen hold still
_SCAN_S = 1.0
_REOPEN_S = 5.0


class BedDisplay(NamedTuple):
    name: str
    headline: Words  # the one thing to read
    watching: Words
    urgency: Urgency
    state: BedState  # the last known, if the bed is lost
    clock: Clock
    lost: bool
    alarm: bool = False
    notice: bool = False

    @property
    def aside(self) -> Words | None:
        """A second message, which the headline must not hide."""
        if not self.lost and (prompt := words.prompt(self.state)) and prompt != self.headline:
            return prompt
        if self.watching.tone != "calm" and self.watching.title != self.headline.title:
            return self.watching
        if self.state.mishap and not self.lost:
            return Words(words.MISHAP_WORDS[self.state.mishap], "", "question")
        return None

    @property
    def waiting(self) -> Advisory | None:
        return next((each for each in self.state.advisories if each.waiting), None)


class FollowedBed:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.silenced = False  # a lost bed cannot receive the order, so only this viewer knows
        self.local = not isinstance(client, RemoteClient)
        self._clock = Clock(-inf)
        absent = self.local and not client.address.pid
        self._saved = last_saved(beds_folder() / client.address.name) if absent else None

    def shown(self) -> BedDisplay:
        client = self.client
        client.find_again()
        known = client.mode(orders.MODE, BedState)
        state = known or BedState(0.0, name=client.address.name)
        if known is None and self._saved:
            state, self._clock = self._saved
        ended = client.heartbeat.state == "ended" and not state.changing
        restarting = state.changing and client.silent_s < QUIET_LOST_S
        lost = known is None or ended or (client.lost and not restarting)
        origin_at = time.time() - client.silent_s - state.now_s
        # While it is lost, this computer may sleep through part of the silence.
        trusted = not lost or self._clock.origin_at == -inf
        if known and trusted and abs(origin_at - self._clock.origin_at) > _CLOCK_SLACK_S:
            self._clock = Clock(origin_at)
        clock = self._clock
        waiting = [each for each in state.advisories if each.waiting]
        alarm = any(each.about_patient for each in waiting)
        if lost:
            watching = self._why_lost(known, ended)
            known_of = ", ".join(
                words.title(a.finding) for a in state.advisories if a.about_patient
            )
            headline = watching._replace(detail=f"Last known: {known_of}") if known_of else watching
            urgency = min(state.urgency, Urgency.ATTENDED if self.silenced else Urgency.LOST)
            notice = client.silent_s > QUIET_LOST_S and not self.silenced
            alarm &= not self.silenced
        else:
            self.silenced = False
            watching = words.watching(state, clock)
            headline, urgency, notice = (
                _headline(state, watching, clock),
                state.urgency,
                state.sounding,
            )
        return BedDisplay(
            state.name, headline, watching, urgency, state, clock, lost, alarm, notice
        )

    def _why_lost(self, known: BedState | None, ended: bool) -> Words:
        if known is None and self._saved:
            since = self._clock(self._saved.state.now_s)
            title = f"Not running since {since}" if self._saved.state.now_s else "Not running"
            return Words(title, "Nothing is being watched: start it again", "blind")
        if known is None and self.client.silent_s < QUIET_LOST_S:
            return Words("Not watching yet", "Starting, or out of reach", "blind")
        if known is None:
            return Words(
                "Lost: no contact", "Check that it runs, and the network and pairing", "blind"
            )
        since = self._clock(known.now_s)
        if ended:
            return Words(f"Stopped at {since}", "Nothing is being watched", "blind")
        return Words(f"Lost since {since}", "Nothing is being watched: go to the bed", "blind")


def _headline(state: BedState, watching: Words, clock: Clock) -> Words:
    standing = [each for each in state.advisories if each.finding.label != "improved"]
    about_patient = [each for each in standing if each.about_patient]
    if waiting := [each for each in about_patient if each.waiting]:
        return words.advisory(waiting[0], clock)
    if prompt := words.prompt(state):
        return prompt
    if watching.tone in ("blind", "paused"):
        return watching
    if not about_patient and (asked := words.question(state, clock)):
        return asked
    if not about_patient and state.warning:
        return Words("Disk trouble", state.warning, "question")
    if standing:
        first = standing[0]
        said = words.advisory(first, clock)
        return said._replace(detail=words.standing(first, clock).capitalize())
    if state.advisories and watching.tone == "calm":
        title = f"{watching.title}: {words.title(state.advisories[0].finding).lower()}"
        return Words(title, watching.detail, "good")
    return watching


class Ward:
    """With no beds given, it follows all of this user's: those that run, those that should, and
    those that start later."""

    def __init__(self, addresses: Sequence[Address], pairings: Sequence[Pairing]) -> None:
        self._everyone = not addresses and not pairings
        self._scanned_s = -inf
        self.beds = {each.name: FollowedBed(Client(each, samples=False)) for each in addresses}
        for pairing in pairings:
            for place in pairing.beds:
                if place not in self.beds:
                    self.beds[place] = FollowedBed(RemoteClient(place, pairing))

    def poll(self) -> dict[str, BedDisplay]:
        """The most urgent first, and otherwise by name."""
        if self._everyone and time.monotonic() - self._scanned_s > _SCAN_S:
            self._scan()
        for bed in self.beds.values():
            bed.client.poll()
        shown = ((key, bed.shown()) for key, bed in self.beds.items())
        return dict(sorted(shown, key=lambda item: (item[1].urgency, _natural(item[1].name))))

    def remove(self, key: str) -> None:
        """A bed of this machine that is not running, and is no longer meant to be."""
        end_stay(beds_folder() / key)
        self.beds.pop(key).client.close()

    def close(self) -> None:
        for bed in self.beds.values():
            bed.client.close()

    def _scan(self) -> None:
        self._scanned_s = time.monotonic()
        for address in (*running(), *expected_beds()):
            if address.name.startswith(BED) and address.name not in self.beds:
                self.beds[address.name] = FollowedBed(Client(address, samples=False))


def _natural(name: str) -> str:
    """Bed 9 comes before bed 10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(8), name.casefold())


class OutputReport:
    """Tells a bed how its own sound and messages fare, so that any ward can show it."""

    def __init__(self) -> None:
        self._sent_s = -inf

    def send(self, client: Client, no_sound: str | None, undelivered: str) -> None:
        if not client.lost and time.monotonic() - self._sent_s > _SCAN_S:
            self._sent_s = time.monotonic()
            client.command(orders.MODE, orders.Outputs(bool(no_sound), bool(undelivered)))


class Bell:
    """Sounds the alarm for advisories about the patient, and an occasional soft notice for
    equipment."""

    def __init__(self, speaker: Speaker | None = None) -> None:
        self._stack = ExitStack()
        self.speaker = speaker or self._stack.enter_context(Speaker())
        self._noticed_s, self._opened_s = -inf, time.monotonic()

    def ring(self, beds: Iterable[BedDisplay]) -> None:
        calls = [(bed.alarm, bed.notice) for bed in beds]
        alarm, notice = (any(call[kind] for call in calls) for kind in (0, 1))
        if self.speaker.problem and time.monotonic() - self._opened_s > _REOPEN_S:
            self._opened_s = time.monotonic()
            self.speaker.reopen()
        self.speaker.alarm(alarm)
        if notice and not alarm and time.monotonic() - self._noticed_s > NOTICE_EVERY_S:
            self._noticed_s = time.monotonic()
            self.speaker.chime("notice")

    def close(self) -> None:
        self.speaker.alarm(False)
        self._stack.close()
