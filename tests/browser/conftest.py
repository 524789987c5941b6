import os

import pytest

from tests.support.browser import CHROMIUM, chromium


@pytest.fixture
def page():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with chromium() as page:
        yield page
