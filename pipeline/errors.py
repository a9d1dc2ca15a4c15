"""The two kinds of fault that callers must tell apart."""


class DecloakError(Exception):
    """A fault in the set-up. Its message is one line that says what to do."""


class BadRecord(ValueError):
    """A record that is at fault itself. `reason` is a stable code; `detail` holds no comment text."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason
        self.detail = detail
