import os

import pytest

from tests.support.browser import CHROMIUM, new_page, offline_browser


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with offline_browser() as browser:
        yield browser


@pytest.fixture
def page(browser):
    yield new_page(browser)
    for context in browser.contexts:
        context.close()
