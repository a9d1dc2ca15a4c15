"""A bounded table of a function's results, which `map` and `str.translate` read at a dict's speed."""

from collections.abc import Callable
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Memo(dict[Key, Value]):
    """Starts afresh when full, since keeping track of use would cost more than most results do."""

    def __init__(self, function: Callable[[Key], Value], size: int = 32_768) -> None:
        self._function, self._size = function, size

    def __missing__(self, key: Key) -> Value:
        if len(self) >= self._size:
            self.clear()
        value = self[key] = self._function(key)
        return value
