import pytest

from pipeline.errors import DecloakError


@pytest.mark.parametrize("stage", ["filter", "classify"])
def test_a_model_that_only_a_hard_comment_would_reach_is_run_before_the_server_listens(
    serve, served_stages, sqlite_url, monkeypatch, stage
):
    def missing():
        raise DecloakError("no encoder")

    monkeypatch.setattr(getattr(served_stages, stage), "check", missing)

    with pytest.raises(DecloakError, match="no encoder"):
        serve(database=sqlite_url)
