"""The real comments that speed is measured on."""

import random
from pathlib import Path

from recipes.data import events, everyday


def real_traffic(data: Path) -> list[str]:
    """Everyday comments and those of three pile-ons, each text once, in a fixed random order."""
    texts = list(dict.fromkeys(everyday(data) + events(data)))
    random.Random(0).shuffle(texts)
    return texts
