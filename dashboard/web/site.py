"""What all requests share."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from dashboard.archive import Archive
from dashboard.archive.accounts import Account
from dashboard.backups import Backups
from dashboard.shop import Shop
from dashboard.web.importer import Importer
from dashboard.web.live_updates import Pulse
from dashboard.web.throttle import Throttle

if TYPE_CHECKING:  # It uses the pages' wording, and so imports this package.
    from dashboard.push.pusher import Pusher

_FAILURES_WITHIN_S = 300
_VIEW_LOGGED_EVERY_S = 300


class Site:
    def __init__(
        self,
        archive: Archive,
        shop: Shop,
        demo: bool,
        addresses: Callable[[], list[str]],
        fingerprints: Callable[[], dict[str, str]],
        backups: Backups | None,
        pusher: "Pusher | None",
    ) -> None:
        self.archive, self.shop = archive, shop
        self.addresses = addresses  # The URLs at which a new phone begins.
        self.fingerprints = fingerprints  # Of the authority to trust, by the dashboard's URL.
        self.backups, self.pusher = backups, pusher
        self.demo = Account(id=0, name="demo", role="manager") if demo else None
        self.pulse = Pulse(archive, shop)
        self.importer = Importer(shop, archive.database.path.parent / "uploads")
        # A name has more tries than an address, so that one guest cannot lock a manager out.
        self.tries_by_address = Throttle(10, _FAILURES_WITHIN_S)
        self.tries_by_name = Throttle(30, _FAILURES_WITHIN_S)
        self.views = Throttle(1, _VIEW_LOGGED_EVERY_S)
