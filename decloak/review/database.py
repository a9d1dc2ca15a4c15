"""Opening and migrating the database, and running a function in one transaction."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from filelock import FileLock
from platformdirs import user_data_path
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, TimeoutError

from decloak.settings import Settings, SettingsError
from pipeline.errors import DecloakError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

MIGRATIONS = Path(__file__).with_name("migrations")
WRITE_LOCK = 0x6465636C6F616B  # any number that other users of the same PostgreSQL database would not pick
WAIT_SECONDS = 30


class DatabaseError(DecloakError):
    """The database cannot be opened, or failed a transaction, of which nothing was then kept."""


class NoDatabase(DecloakError):
    """It is turned off, or its file does not exist."""


def database_url(settings: Settings) -> URL | None:
    """None if the database is turned off. Each prefix has a default file, since ids clash across streams."""
    if settings.database is None:
        return URL.create("sqlite", database=str(user_data_path("decloak") / f"{settings.prefix}.sqlite3"))
    given = settings.database.get_secret_value().strip()
    if given.lower() == "off":
        return None
    usage = "database: give sqlite:///FILE, postgresql://USER:PASSWORD@HOST/NAME, or off"
    try:
        url = make_url(given)
    except (ArgumentError, ValueError):
        raise SettingsError(usage) from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise SettingsError(usage)
    return URL.create("sqlite", database=str(Path(str(url.database)).expanduser()))


class Database:
    """Writers take turns, across servers too. So a function that writes may read, decide and then write."""

    def __init__(self, url: URL) -> None:
        self.is_file = url.get_backend_name() == "sqlite"
        self.name = str(url.database) if self.is_file else url.set(drivername="postgresql", query={})
        with self._reporting_errors():
            self._engine = _sqlite_engine(url) if self.is_file else _postgresql_engine(url)
        try:
            self.write(_migrate)
        except CommandError:
            self.close()
            raise DecloakError(
                f"The database {self.name} is from a later decloak: upgrade this one."
            ) from None
        except DatabaseError:
            self.close()
            raise

    def read(
        self,
        work: Callable[Concatenate[Connection, Arguments], Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """`work` sees the database as it was at one moment."""
        begin = "BEGIN" if self.is_file else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
        with self._transaction(begin) as connection:
            return work(connection, *args, **kwargs)

    def write(
        self,
        work: Callable[Concatenate[Connection, Arguments], Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """All that `work` wrote is on disk when this returns, and none of it if this raises."""
        # The timeouts keep a frozen server from holding the lock, and the others from waiting for ever.
        lock = (
            f"SET LOCAL lock_timeout = '{WAIT_SECONDS}s';"
            f"SET LOCAL idle_in_transaction_session_timeout = '{WAIT_SECONDS // 2}s';"
            f"SELECT pg_advisory_xact_lock({WRITE_LOCK})"
        )
        with self._transaction("BEGIN IMMEDIATE" if self.is_file else lock) as connection:
            return work(connection, *args, **kwargs)

    def clear_log(self) -> None:
        """SQLite's write-ahead log holds copies of deleted rows until it is emptied."""
        if self.is_file:
            with self._reporting_errors(), self._engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with self._reporting_errors(), self._engine.begin() as connection:
            connection.exec_driver_sql(begin)
            yield connection

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, TimeoutError, OSError) as error:
            # Only the first line: PostgreSQL's details may quote a row.
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise DatabaseError(f"The database {self.name} failed: {cause}") from None


@contextmanager
def open_database(settings: Settings, create: bool = False) -> Iterator[Database]:
    """For commands. Without `create`, a mistyped path is an error and not a new, empty database."""
    url = database_url(settings)
    if url is None:
        raise NoDatabase("The setting `database` is off.")
    if url.get_backend_name() == "sqlite" and not (create or Path(str(url.database)).exists()):
        raise NoDatabase(f"There is no database at {url.database}: give the server's --database or --prefix.")
    with closing(Database(url)) as database:
        yield database


def _sqlite_engine(url: URL) -> Engine:
    path = Path(str(url.database))
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        os.close(os.open(path, os.O_CREAT, 0o600))  # it will hold people's comments
    # With no isolation level the driver begins no transaction by itself, so that we can say which kind.
    driver = {"timeout": WAIT_SECONDS, "isolation_level": None}
    engine = create_engine(url, connect_args=driver, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        for pragma in ("synchronous=FULL", "secure_delete=ON", "cache_size=-32000"):
            connection.execute(f"PRAGMA {pragma}")

    # SQLite does not wait its turn to change the journal mode, so servers that start together need a lock.
    with FileLock(f"{path}.lock"), engine.connect() as connection:
        connection.exec_driver_sql("PRAGMA journal_mode=WAL")
    return engine


def _postgresql_engine(url: URL) -> Engine:
    timeouts = {"connect_timeout": 5, "tcp_user_timeout": WAIT_SECONDS * 1000}
    driver = {name: value for name, value in timeouts.items() if name not in url.query}
    # A prepared statement's generic plan cannot know which filter is selective; PgBouncer dislikes them too.
    return create_engine(
        url, connect_args={**driver, "prepare_threshold": None}, hide_parameters=True, pool_pre_ping=True
    )


def _migrate(connection: Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")


def upsert(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]], add: str = "") -> None:
    """Insert rows, or replace those with the same primary key. The column `add` is summed instead."""
    if not rows:
        return
    statement = (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(table)
    changes = {column.name: statement.excluded[column.name] for column in table.c if not column.primary_key}
    if add:
        changes[add] += table.c[add]
    connection.execute(statement.on_conflict_do_update(index_elements=table.primary_key, set_=changes), rows)
