from contextlib import ExitStack, closing

import pytest

from tests.support.review import Review


@pytest.fixture
def open_review(database_url):
    """Opens the test's database with the given settings, as one more server would."""
    with ExitStack() as opened:
        yield lambda **settings: opened.enter_context(closing(Review(database_url, **settings)))


@pytest.fixture
def review(open_review):
    return open_review()
