"""Cases that the shipped weights get wrong. They keep their right result, for the next build to meet."""

import pytest


def misjudged(*values):
    return pytest.param(*values, marks=pytest.mark.xfail(reason="the shipped weights misjudge this"))
