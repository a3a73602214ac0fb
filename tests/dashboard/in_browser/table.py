"""One table as a test sees it: the camera's side, a colleague's API, and 佐藤's phone."""

from playwright.sync_api import expect

from tests.support.story import Story

PLAYERS = ["田中", "鈴木", "高橋", "伊藤"]
WAITING = "234m 567m 678p 88p 23s"  # On 1s and 4s.


def unread(dealer=0):
    """A few discards, and no ending."""
    return Story(dealer=dealer).discards(dealer, "1m").turn((dealer + 1) % 4, "2m")


def ron(riichi=False, on="4s", hand=WAITING, dora="S", **win):
    """Seat 1 wins on seat 2's 4s, with tanyao and pinfu."""
    story = (
        Story(dora_marker=dora).turn(0, "E").turn(1, "N").turn(2, "W").turn(3, "9m").turn(0, "9p")
    )
    (story.riichi if riichi else story.turn)(1, "C")
    story.turn(2, "P").turn(3, "F").turn(0, "1m").turn(1, "9s")
    return story.turn(2, on).shows(1, hand).ron(1, **win)


class Table:
    def __init__(self, dashboard, number, colleague, browser, page):
        self.dashboard, self.id, self.colleague = dashboard, number, colleague
        self.browser, self.page, self.sheet = browser, page, page.locator("dialog")
        self.hands = 0

    def starts(self, players=PLAYERS):
        self.colleague.post(f"/api/tables/{self.id}/game", json={"players": players})
        return self

    def sees(self, story, swept=True):
        """The table's next hand. Returns its id."""
        self.dashboard.sees(story, self.id, swept, key=f"{self.id}/{self.hands}")
        self.hands += swept
        return self.game.hands[-1].id

    @property
    def game(self):
        return self.dashboard.archive.games.latest(self.id)

    @property
    def scores(self):
        return list(self.game.standing.scores)

    def open(self, path=None):
        self.page.goto(path or f"/tables/{self.id}")

    def tap(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()

    def choose(self, **choices):
        # `check` returns at once on a box that is ticked, even in a sheet that has closed.
        expect(self.sheet).to_be_visible()
        for name, value in choices.items():
            self.sheet.locator(f"[name={name}][value='{value}']").check()

    def type(self, **values):
        for name, value in values.items():
            self.sheet.locator(f"[name={name}]").fill(str(value))

    def tiles(self, names):
        for name in names.split():
            self.sheet.locator(f".tile-grid [data-tile='{name}']").click()

    def fields(self):
        """The names of the open sheet's controls that are in view."""
        expect(self.sheet.locator("form")).to_be_visible()
        names = self.sheet.locator("input:visible").evaluate_all("all => all.map(e => e.name)")
        return set(names)

    def save(self):
        self.sheet.locator(".primary").click()
        expect(self.sheet).to_be_hidden()
