"""The dashboard in Chromium, on a Japanese phone, over a shop with no cameras.

One browser and one shop serve every test here. Each test plays at a table of its own.
"""

import pytest

from dashboard import Archive, TableSettings
from tests.dashboard.in_browser.table import Table
from tests.dashboard.shop import Dashboard
from tests.tenkame.browser import PHONE, browsing, fits, serving


@pytest.fixture(scope="package")
def parlour(program, tmp_path_factory):
    with Archive(tmp_path_factory.mktemp("parlour")) as archive:
        dashboard = Dashboard(archive)
        colleague, cookies = (
            dashboard.signed_in("山本", "manager"),
            dashboard.signed_in("佐藤").cookies,
        )
        with serving(dashboard.app) as address, browsing(program, address) as browser:
            page = browser.open(PHONE)
            page.context.add_cookies(
                [{"name": name, "value": value, "url": address} for name, value in cookies.items()]
            )
            yield dashboard, colleague, browser, page


@pytest.fixture
def table(parlour):
    dashboard, colleague, browser, page = parlour
    number = dashboard.shop.set_up_table(None, TableSettings(name="1番卓", camera="usb:0"))
    yield Table(dashboard, number, colleague, browser, page)
    fitted = fits(page)
    page.goto("about:blank")
    problems, browser.problems[:] = list(browser.problems), []
    assert (problems, fitted) == ([], True)
