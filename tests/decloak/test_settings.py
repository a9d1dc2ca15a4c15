from pathlib import Path

import pytest

from decloak.settings import Settings, SettingsError, load_settings, misspelt_variables


@pytest.fixture
def config(tmp_path):
    def write(content):
        (tmp_path / "decloak.toml").write_text(content, encoding="utf-8")
        return tmp_path / "decloak.toml"

    return write


def test_a_flag_beats_a_variable_which_beats_the_file(config, monkeypatch):
    file = config('prefix = "file"\ngroup = "file"\nInput-Topic = "file"')
    monkeypatch.setenv("DECLOAK_PREFIX", "variable")
    monkeypatch.setenv("DECLOAK_GROUP", "variable")
    settings = load_settings(file, prefix="flag", group=None)
    assert (settings.prefix, settings.group, settings.input_topic) == ("flag", "variable", "file")


def test_a_variable_can_name_the_file(config, monkeypatch):
    monkeypatch.setenv("DECLOAK_CONFIG", str(config('profile = "FAST"')))
    assert load_settings().profile == "fast"


@pytest.mark.parametrize("value", ["bundled, mine.txt", '["bundled", "mine.txt"]'])
def test_a_list_in_a_variable_takes_commas_or_json(value, monkeypatch):
    monkeypatch.setenv("DECLOAK_LEXICON", value)
    assert load_settings().lexicon == ["bundled", "mine.txt"]


def test_paths_in_the_file_are_relative_to_it(config, tmp_path):
    settings = load_settings(config('lexicon = ["bundled", "a.txt"]\nmodel = "m"\npolicy = "/p.toml"'))
    assert settings.lexicon == ["bundled", str(tmp_path / "a.txt")]
    assert (settings.model, settings.policy) == ([tmp_path / "m"], Path("/p.toml"))


def test_a_bad_value_is_named_where_it_was_given(config, monkeypatch):
    with pytest.raises(SettingsError, match=r"decloak.toml: port: .*'x'"):
        load_settings(config('port = "x"'))
    with pytest.raises(SettingsError, match=r"^--min-confidence: should be less than 1"):
        load_settings(flags=True, min_confidence="50")
    monkeypatch.setenv("DECLOAK_ENCODING", "chinese-ish")
    with pytest.raises(SettingsError, match=r"^DECLOAK_ENCODING: "):
        load_settings()


def test_an_unknown_key_is_named_with_the_likely_one(config, monkeypatch):
    with pytest.raises(SettingsError, match="profil: unknown key; did you mean 'profile'"):
        load_settings(config('profil = "fast"'))
    monkeypatch.setenv("DECLOAK_PROFIL", "fast")
    monkeypatch.setenv("DECLOAK_SERVICE_HOST", "set by Kubernetes")
    assert misspelt_variables() == ["DECLOAK_PROFIL is no setting; did you mean 'profile'?"]


def test_an_error_does_not_repeat_a_secret(config):
    with pytest.raises(SettingsError, match="api_key") as caught:
        load_settings(config("api_key = 8675309"))
    assert "8675309" not in str(caught.value)


def test_every_setting_is_documented():
    docs = Path(__file__).parents[2] / "docs"
    pages = "".join(page.read_text(encoding="utf-8") for page in docs.glob("*.md"))
    assert [name for name in Settings.model_fields if f"`{name}`" not in pages] == []
