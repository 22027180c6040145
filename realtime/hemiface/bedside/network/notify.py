"""Messages to people elsewhere, through Apprise. Its URLs hold secrets, so none is ever shown."""

import logging
import threading
from typing import TYPE_CHECKING

from hemiface.errors import HemifaceError

if TYPE_CHECKING:
    from apprise import Apprise


GIVE_UP_S = 30.0  # on a server that neither answers nor hangs up


def addresses(urls: str) -> list[str]:
    """Several may be given, with spaces or commas between. What is not a URL stays, to fail."""
    from apprise.utils.parse import parse_urls

    return list(dict.fromkeys(parse_urls(urls)))


def check_url(url: str) -> None:
    if not all(map(_service, addresses(url))):
        raise HemifaceError(
            "That is not an address that messages can be sent to: give an Apprise URL, such as "
            "json://127.0.0.1:8000."
        )


def _service(url: str) -> "Apprise | None":
    logging.getLogger("apprise").disabled = True  # it logs tokens that are in a URL's path
    from apprise import Apprise, AppriseAsset

    # A redirect drops the message and still reports success.
    service = Apprise(asset=AppriseAsset(app_id="Hemiface", http_redirects=False))
    if not service.add(url):
        return None
    for server in service:  # Apprise would give up after 4 s, on a message that then arrives
        server.socket_read_timeout = max(server.socket_read_timeout, GIVE_UP_S)
    return service


class Delivery(threading.Thread):
    """One attempt at one address, which starts at once. `delivered` is None until it is over."""

    def __init__(self, url: str, title: str, body: str) -> None:
        super().__init__(name="notify", daemon=True)
        self._url, self._title, self._body = url, title, body
        self.delivered: bool | None = None
        self.start()

    def run(self) -> None:
        sent = False
        try:
            if service := _service(self._url):
                # Paging services open an incident for a failure, and ignore Apprise's default.
                sent = bool(service.notify(self._body, self._title, "failure", body_format="text"))
        finally:
            self.delivered = sent
