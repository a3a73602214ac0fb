"""A shop with no cameras, and people signed in to its dashboard."""

import re
import time
from threading import Event

from fastapi.routing import iter_route_contexts
from fastapi.testclient import TestClient

from dashboard import (
    Check,
    NotFound,
    Rules,
    SeenHand,
    ShopSettings,
    TableSettings,
    TableStatus,
    staff_app,
)
from referee import (
    SHIPPED_BOOKS,
    HandEnd,
    rule_book_text,
)
from tenkame.service.data_folder import DataFolder
from tenkame.service.importing import import_upload
from tenkame.service.shop import refusals
from tests.support.story import Story

PASSWORD = "correct horse"


def pressed_by(seat):
    """A chombo, of which the referee is sure."""
    return Story().discards(0, "1m").turn(1, "2m").presses(seat)


def won():
    """Seat 1 rons seat 2's 4s, for tanyao and pinfu. No 7p or 8p is ever face up."""
    story = Story(hands={1: "234m 567m 678p 88p 23s"}, scores=(25000,) * 4)
    story.turn(0, "E").draws(1, "N").discards(1, "N").turn(2, "4s")
    return story.shows(1, "234m 567m 678p 88p 23s").ron(1, ura_markers=("7p",))


class FakeShop:
    def __init__(self, archive):
        self.archive, self.shop_settings = archive, ShopSettings()
        self.own = {n: TableSettings(name=f"Table {n}", camera="usb:0") for n in "12"}
        self.health = {}  # By table, what differs from a table that is being watched.
        self.books = {name: rule_book_text(name) for name in SHIPPED_BOOKS}
        self.earlier_books = {}
        self.t, self.jpeg, self.video = 20.0, b"picture", None
        self.may_import, self.learnt, self.hurried = Event(), [], []
        self.may_import.set()
        self.erased = []

    def tables(self):
        return [
            TableStatus(
                **{"id": table, "name": own.name, "chairs": own.chairs, "box": None, "t": self.t}
                | {"state": "watching" if own.watching else "off", "recording": own.watching}
                | self.health.get(table, {})
            )
            for table, own in self.own.items()
        ]

    def picture(self, table, *, whole=False):
        return self.table_settings(table) and self.jpeg

    def checks(self, table):
        return [Check(subject="frame-rate", verdict="poor", en="8 a second.", ja="毎秒8コマ。")]

    def settings(self):
        return self.shop_settings

    def change_settings(self, settings):
        self.shop_settings = settings

    def table_settings(self, table):
        if table not in self.own:
            raise NotFound("no-table")
        return self.own[table]

    def table_rules(self, table):
        return self.rules(self.own[table].rules)

    def set_up_table(self, table, settings):
        table = table or str(len(self.own) + 1)
        self.own[table] = settings
        return table

    def remove_table(self, table):
        del self.own[table]

    def cameras(self):
        return [("usb:0", "Webcam")]

    def ports(self):
        return [("/dev/ttyUSB0", "RS-485 adapter")]

    def rule_books(self):
        return list(self.books)

    def rules(self, name):
        return Rules(name, self.books[name])

    def save_rule_book(self, name, text):
        if name in self.books:
            earlier = self.earlier_books.get(name, {})
            self.earlier_books[name] = {len(earlier) + 1: self.books[name]} | earlier
        self.books[name] = text

    def rename_rule_book(self, name, new_name):
        self.books[new_name] = self.books.pop(name)

    def remove_rule_book(self, name):
        del self.books[name]

    def rule_book_versions(self, name):
        return self.earlier_books.get(name, {})

    def hurry_clip(self, incident):
        self.hurried.append(incident)

    def early_key_frame(self, incident, frame):
        return b"early" if frame < 2 else None

    def erase_footage(self, table, footage, start, end):
        self.erased.append((table, start, end))

    def mat_video(self, hand):
        return self.video

    def hand_video(self, hand):
        return self.video and (self.video, 0.0)

    def import_file(self, path, name, rules, start, progress):
        self.may_import.wait()
        data = DataFolder(self.archive.database.path.parent)
        with refusals():
            return import_upload(data, self.archive, path, name, rules, [], start, progress)

    def delete_footage(self, folders, hands):
        pass

    def tile_layouts(self):
        return {"yonma": [["1m", "2m"], ["E"]]}

    def learn_tiles(self, table, photo, layout):
        self.learnt.append((table, photo, layout))

    def metrics(self):
        return b"tenkame_tables 2\n"


class Dashboard:
    def __init__(self, archive, **options):
        self.archive, self.shop = archive, FakeShop(archive)
        self.app = staff_app(archive, self.shop, **options)

    def stranger(self, address="192.0.2.1", base_url="http://localhost"):
        headers = {"X-Tenkame": "1", "Accept-Language": "en"}
        return TestClient(
            self.app, base_url, headers=headers, follow_redirects=False, client=(address, 1)
        )

    def signed_in(self, name, role="staff"):
        if not self.archive.accounts.named(name):
            self.archive.accounts.add(name, PASSWORD, role)
        client = self.stranger()
        assert client.post("/api/session", json={"name": name, "password": PASSWORD}).is_success
        return client

    def routes(self, **values):
        """Every method and path that it answers, with 1 for each part that is not given."""
        for route in iter_route_contexts(self.app.routes):
            for method in sorted(set(route.methods or ()) - {"HEAD"}):
                yield method, re.sub(r"{(\w+).*?}", lambda m: values.get(m[1], "1"), route.path)

    def sees(self, story, table="1", swept=False, key=None):
        """Store a story as the table's hand, played just now."""
        if swept:
            story.add(HandEnd)
        rules, revision = self.shop.rules("yonma"), self.archive.revision()
        began = time.time() - story.t
        seen = SeenHand(key or table, revision, table, table, rules, story.log, swept, began)
        self.archive.hands.store(seen)

    def cut_clips(self):
        """Each file holds the word for what it would show."""
        for wanted in self.archive.evidence.wanted():
            files = self.archive.database.path.parent / f"files-{time.monotonic_ns()}"
            files.mkdir()
            for name in ("clip.mp4", *(f"{n}.jpg" for n in range(len(wanted.moments)))):
                (files / name).write_text("masked" if wanted.open_until is None else "open")
            self.archive.evidence.put(wanted, files)
