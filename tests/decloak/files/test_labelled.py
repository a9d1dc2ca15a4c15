import pytest

from decloak.files.labelled import LabelledFile, read_recipe
from pipeline.errors import DecloakError


def read(path, content, **options):
    path.write_text(content, encoding="utf-8")
    refused = []
    examples = LabelledFile(path=path, **options).read(refused.append)
    return [(each.text, each.votes, each.domain) for each in examples], refused


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "text,label,domain\nhi,normal,\nugh,toxic,race\nso,,\n"),
        ("a.csv", "\ufeffExport\r\n\r\nContent;Label;Domain\r\nhi;0.0;\r\n;;\r\nugh;TRUE; Race\r\nso;;\r\n"),
        ("a.jsonl", '{"text":"hi","label":0}\n{"text":"ugh","label":true,"domain":"race"}\n{"text":"so"}\n'),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, name, content):
    expected = [("hi", ("normal",), None), ("ugh", ("toxic",), "race"), ("so", (), None)]
    assert read(tmp_path / name, content) == (expected, [])


def test_numbers_beyond_0_and_1_must_all_be_explained(tmp_path):
    content = "text,label\na,0\nb,1\nc,2\n"
    with pytest.raises(DecloakError, match="line 4: the label '2'"):
        read(tmp_path / "a.csv", content)
    with pytest.raises(DecloakError, match="line 2: the label '0'"):
        read(tmp_path / "a.csv", content, labels={"2": "normal"})
    examples, _ = read(tmp_path / "a.csv", content, labels={"0": "hate", "1": "offensive", "2": "normal"})
    assert [votes for _, votes, _ in examples] == [("hate",), ("offensive",), ("normal",)]


def test_a_bad_row_is_reported_and_the_rest_are_read(tmp_path):
    examples, refused = read(tmp_path / "a.jsonl", '{"label":1}\nnonsense\n{"text":"ok","label":0}\n')
    assert len(examples) == 1
    assert ["line 1" in refused[0], "line 2" in refused[1]] == [True, True]


def test_a_mistake_in_a_recipe_is_named(tmp_path):
    (tmp_path / "r.toml").write_text('[[source]]\npath = "a.csv"\n[[source]]\npath = "b.csv"\nwieght = 2\n')
    with pytest.raises(DecloakError, match="source 2: wieght: unknown key"):
        read_recipe(tmp_path / "r.toml")


@pytest.mark.parametrize(
    ("name", "content", "harms"),
    [
        ("a.csv", 'text,label,Harms\na,1,"Sexual, threat"\nb,1,\nc,1\n', [("threat", "sexual"), (), ()]),
        ("a.csv", "text,label,harms\na,1,doxxing，threat\n", [("threat", "doxxing")]),
        ("a.csv", "text,label\na,1\n", [None]),
        (
            "a.jsonl",
            '{"text":"a","harms":["doxxing"]}\n{"text":"b","harms":""}\n{"text":"c"}',
            [("doxxing",), (), None],
        ),
    ],
)
def test_an_empty_harms_cell_means_none_and_no_column_means_not_judged(tmp_path, name, content, harms):
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert [each.harms for each in LabelledFile(path=tmp_path / name).read(pytest.fail)] == harms


def test_a_harm_makes_a_row_toxic_and_an_unknown_one_stops_the_command(tmp_path):
    examples, (refusal,) = read(tmp_path / "a.csv", "text,label,harms\na,,threat\nb,normal,threat\n")
    assert (examples, "line 3" in refusal) == ([("a", ("toxic",), None)], True)
    with pytest.raises(DecloakError, match="line 2: the harm 'treat' is not one of threat"):
        read(tmp_path / "a.csv", "text,label,harms\na,1,treat\n")
