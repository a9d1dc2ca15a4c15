from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from decloak.review.database import DatabaseError
from decloak.review.tables import metadata
from decloak.settings import SettingsError
from pipeline.errors import DecloakError
from tests.support.review import Review
from tests.support.verdicts import verdict


def test_servers_that_start_together_migrate_to_the_schema_that_the_code_uses(open_review):
    with ThreadPoolExecutor(3) as threads:
        review, *_ = threads.map(lambda _: open_review(), range(3))
    assert (
        review.read(lambda connection: compare_metadata(MigrationContext.configure(connection), metadata))
        == []
    )


def test_a_database_from_a_later_release_is_refused(review, open_review):
    review.write(
        lambda connection: connection.exec_driver_sql("UPDATE alembic_version SET version_num = 'later'")
    )
    with pytest.raises(DecloakError, match="from a later decloak"):
        open_review()


def test_a_transaction_that_fails_keeps_nothing(review):
    def half_done(connection):
        review.intake.add(connection, [verdict("1")])
        connection.exec_driver_sql("SELECT nothing")

    with pytest.raises(DatabaseError):
        review.write(half_done)
    assert review.waiting() == review.stored() == []


@pytest.mark.parametrize(
    "url", ["review.db", "mysql://u:secret@127.0.0.1/x", "sqlite://", "postgresql://u:secret@h:x/d"]
)
def test_a_url_that_cannot_be_used_is_refused_without_being_repeated(url):
    with pytest.raises(SettingsError, match="sqlite:///FILE") as refused:
        Review(url)
    assert "secret" not in str(refused.value)


def test_an_error_does_not_show_the_password(postgres):
    url = postgres.new_database().replace("decloak@", "decloak:secret@") + "_missing"
    with pytest.raises(DatabaseError, match="does not exist") as failed:
        Review(url)
    assert "secret" not in str(failed.value)
