"""Requests that the state of the queue does not permit."""


class ReviewError(Exception):
    """`code` is stable. The message holds no comment text."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Unknown(ReviewError):
    """No such item, comment or decision is stored."""


class Conflict(ReviewError):
    """Someone else holds the item, or has decided it."""
