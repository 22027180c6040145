"""Messages, to a server of our own."""

import logging
from contextlib import closing

import pytest
import requests
from msgspec.structs import replace

from hemiface.bedside.logic import orders
from hemiface.bedside.network.notify import GIVE_UP_S, Delivery, check_url
from hemiface.bedside.ui import messenger as messages
from hemiface.bedside.ui.following import BedDisplay
from hemiface.bedside.ui.messenger import Addresses, Messenger
from hemiface.bedside.words import Clock, Words
from hemiface.errors import HemifaceError
from tests.inbox import Inbox
from tests.nights import LEFT_DROOP, SHUT, Night

NAME = "<b>Bed</b> 4 & 5"


def shown(night, lost=False):
    state = replace(night.state, name=NAME, patient="Smith")
    alarm = any(each.waiting and each.about_patient for each in state.advisories)
    said = Words("Lost since 03:00", "Go to the bed") if lost else Words("")
    return BedDisplay(NAME, said, said, state.urgency, state, Clock(1e9), lost, alarm, lost)


def step(messenger, bed, now_s):
    """Waits for the server, so that nothing here depends on how fast it is."""
    messenger.step({"bed": bed}, now_s)
    for outbox in messenger._outboxes.values():
        if outbox.sending:
            outbox.sending.join()
    messenger.step({"bed": bed}, now_s)


@pytest.fixture
def drooping():
    return Night().play((22, SHUT), (14, LEFT_DROOP))


def test_a_droop_is_sent_until_it_is_acknowledged_and_names_no_patient(inbox, drooping):
    messenger = Messenger("bed-4", Addresses(inbox.url))
    for now_s in (0, 60, messages.REPEAT_PATIENT_S):
        step(messenger, shown(drooping), now_s)
    first, second = inbox.received
    assert first["title"] == second["title"] == f"{NAME}: New left droop"
    assert "Raised at " in first["message"] and "Last seen unchanged at " in first["message"]
    assert "Smith" not in str(first) and not first["attachments"]
    step(messenger, shown(drooping.tell(orders.Acknowledge(1))), 9999)
    assert len(inbox.received) == 2


def test_blind_and_lost_beds_are_sent(inbox):
    messenger, night = Messenger("ward", Addresses(inbox.url)), Night().play((3, SHUT), (30, None))
    step(messenger, shown(night), 0)
    assert not inbox.received
    step(messenger, shown(night.play((50, None))), 1)
    step(messenger, shown(night, lost=True), 2)
    titles = [each["title"].removeprefix(f"{NAME}: ") for each in inbox.received]
    assert titles == ["No face", "Lost since 03:00"]


@pytest.mark.parametrize("status", [500, 302])
def test_a_failure_is_shown_and_retried_and_the_secret_is_not_logged(
    inbox, drooping, status, caplog
):
    caplog.set_level(logging.INFO)
    messenger, inbox.status = Messenger("bed-4", Addresses(f"{inbox.url}/t0ken")), status
    step(messenger, shown(drooping), 0)
    step(messenger, shown(drooping), 1)
    assert (messenger.problem, len(inbox.received)) == (messages.UNDELIVERED, 1)
    inbox.status = 200
    step(messenger, shown(drooping), messages.RETRY_S)
    assert (messenger.problem, len(inbox.received)) == ("", 2)
    assert "t0ken" not in caplog.text


def test_a_bad_address_does_not_repeat_a_good_one(inbox, drooping):
    with closing(Inbox()) as bad:
        bad.status = 500
        messenger = Messenger("bed-4", Addresses(f"{bad.url} {inbox.url}"))
        for now_s in (0, messages.RETRY_S, 2 * messages.RETRY_S):
            step(messenger, shown(drooping), now_s)
    assert (len(bad.received), len(inbox.received)) == (3, 1)
    assert messenger.problem == messages.UNDELIVERED


def test_a_slow_server_is_waited_for(drooping, monkeypatch):
    waits = []

    def answer(_session, _request, timeout, **_options):
        waits.append(timeout[1])
        raise requests.ConnectionError

    monkeypatch.setattr(requests.Session, "send", answer)
    step(Messenger("bed-4", Addresses("json://127.0.0.1:9")), shown(drooping), 0)
    assert waits == [GIVE_UP_S]


def test_a_droop_that_nobody_assesses_goes_to_the_second_address(inbox, drooping):
    messenger = Messenger("bed-4", Addresses(escalate=inbox.url))
    step(messenger, shown(drooping), 0)
    step(messenger, shown(drooping.tell(orders.Acknowledge(1)).play((290, LEFT_DROOP))), 290)
    assert not inbox.received
    step(messenger, shown(drooping.play((15, LEFT_DROOP))), 305)
    step(messenger, shown(drooping.assess()), 999)
    assert [each["title"] for each in inbox.received] == [f"{NAME}: New left droop, not assessed"]


def test_a_server_that_hangs_holds_nothing_up(inbox, drooping):
    inbox.answering.clear()
    messenger = Messenger("bed-4", Addresses(inbox.url))
    for now_s in (0, 1):
        messenger.step({"bed": shown(drooping)}, now_s)
    messenger.step({"bed": shown(drooping)}, GIVE_UP_S)
    assert messenger.problem == messages.UNDELIVERED


def test_nothing_is_sent_until_an_address_is_chosen_and_then_it_is_kept(inbox, drooping):
    step(messenger := Messenger("bed-4"), shown(drooping), 0)
    assert not inbox.received
    messenger.choose(Addresses(inbox.url))
    assert (Messenger("bed-4").used.url, Messenger("bed-5").used.url) == (inbox.url, "")


def test_an_address_that_is_not_one_is_refused_without_being_repeated():
    with pytest.raises(HemifaceError) as refusal:
        check_url("nonsense://t0ken")
    assert "t0ken" not in str(refusal.value)
    (delivery := Delivery("t0ken", "", "test")).join()
    assert delivery.delivered is False


@pytest.mark.parametrize(
    ("url", "alert"),
    [
        ("opsgenie://key/@nurse", "/v2/alerts "),
        ("jira://key/@nurse", "/v2/alerts "),
        ("splunk://ward@key", '"message_type": "CRITICAL"'),
        ("pagerduty://integration@key", '"severity": "critical"'),
    ],
)
def test_a_paging_service_is_sent_an_alert(drooping, monkeypatch, url, alert):
    sent = []

    def answer(_session, request, **_options):
        sent.append(f"{request.url} {request.body}")
        reply = requests.Response()
        reply.status_code, reply._content = 200, b'{"requestId": "1"}'
        return reply

    monkeypatch.setattr(requests.Session, "send", answer)  # nothing leaves this machine
    step(messenger := Messenger("bed-4", Addresses(url)), shown(drooping), 0)
    (request,) = sent
    assert alert in request and "New left droop" in request and not messenger.problem
