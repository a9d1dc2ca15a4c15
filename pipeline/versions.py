"""The short hashes that are stamped on a verdict."""

import hashlib
from importlib.metadata import version

DECLOAK_VERSION = version("decloak")


def fingerprint(*parts: object) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(hashlib.sha256(part if isinstance(part, bytes) else repr(part).encode()).digest())
    return digest.hexdigest()[:8]
