import os
from contextlib import closing

import pytest

from tests.support.postgres import Postgres, postgres_binaries


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    """No test touches the default database of whoever runs it."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.delenv("DECLOAK_DATABASE", raising=False)
    return tmp_path / "data" / "decloak"


@pytest.fixture(scope="session")
def postgres():
    if not (binaries := postgres_binaries()):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("PostgreSQL is not installed")
    with closing(Postgres(binaries)) as server:
        server.start()
        yield server


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path / 'review.sqlite3'}"


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, sqlite_url):
    return sqlite_url if request.param == "sqlite" else request.getfixturevalue("postgres").new_database()
