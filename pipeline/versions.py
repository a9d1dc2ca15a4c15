"""The short hashes that are stamped on a verdict."""

import hashlib
from importlib.metadata import version

DECLOAK_VERSION = version("decloak")


def by_language(name: str, versions: dict[str, str]) -> dict[str, str]:
    """An entry of `versions`, such as {"lm": "zh=8f23c25b-int8"}; or none, where there is no such model."""
    return {name: " ".join(f"{each}={versions[each]}" for each in sorted(versions))} if versions else {}


def fingerprint(*parts: object) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(hashlib.sha256(part if isinstance(part, bytes) else repr(part).encode()).digest())
    return digest.hexdigest()[:8]
