import gzip
import json
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import openai
import pytest

from decloak.server import connections
from decloak.server.openai import write_response
from decloak.settings import SettingsError, load_settings
from pipeline.errors import DecloakError
from pipeline.records import Comment
from pipeline.stages import Stages
from tests.support.verdicts import verdict

ABUSE, KIND = "你就是个沙比", "今天天气不错"


def post(url, path="/v1/moderate", **request):
    return httpx.post(url + path, trust_env=False, timeout=60, **request)


def refusal(response):
    return response.status_code, response.json()["error"]["code"]


def test_the_verdict_is_the_one_that_the_stages_give(serve, served_stages):
    url = serve()
    expected = served_stages.moderate([Comment("c1", ABUSE, {"user": 2**70})])[0].to_dict()
    answer = post(url, json={"id": "c1", "text": ABUSE, "user": 2**70}).json()
    assert answer | {"processed_at": 0} == expected | {"processed_at": 0}
    listed = post(url, json=[KIND, {"text": ABUSE}]).json()
    assert [(each["id"], each["label"]) for each in listed] == [("1", "normal"), ("2", expected["label"])]
    assert post(url, json=[]).json() == []


def test_the_official_openai_client_needs_only_the_base_url(serve):
    with openai.OpenAI(base_url=serve(api_key="secret") + "/v1", api_key="secret") as client:
        abuse, kind, padded = client.moderations.create(input=[ABUSE, KIND, "好" * 10_001]).results
        parts = client.moderations.create(input=[{"type": "text", "text": text} for text in (KIND, ABUSE)])
        with pytest.raises(openai.BadRequestError, match="only text"):
            client.moderations.create(input=[{"type": "image_url", "image_url": {"url": "data:,"}}])
        with pytest.raises(openai.AuthenticationError):
            client.with_options(api_key="wrong").moderations.create(input=KIND)
    type(parts).model_validate(parts.to_dict())  # the client itself does not check that every field is there
    assert [result.flagged for result in (abuse, kind, padded, *parts.results)] == [True, False, True, True]
    assert abuse.categories.harassment and abuse.category_scores.harassment > kind.category_scores.harassment
    assert abuse.category_applied_input_types.sexual == []


@pytest.mark.parametrize(
    ("label", "own", "other"),
    [
        ("offensive", "harassment/threatening", "hate/threatening"),
        ("hate", "hate/threatening", "harassment/threatening"),
    ],
)
def test_a_threat_fills_openais_threatening_categories(label, own, other):
    verdicts = [verdict("1", label=label, harms=harms) for harms in ({"threat": 0.9}, {"threat": 0.1}, None)]
    threat, insult, unknown = write_response(verdicts, "fast")["results"]
    assert {name for name in (own, other, "violence") if threat["categories"][name]} == {own, "violence"}
    assert threat["category_scores"]["violence"] == 0.9 >= threat["category_scores"][own] > 0.5
    assert not insult["categories"][own] and insult["category_applied_input_types"]["violence"] == ["text"]
    assert unknown["category_applied_input_types"]["violence"] == []


def test_half_a_surrogate_pair_becomes_the_replacement_character_on_every_route(serve):
    url = serve()
    sent, read = r'"a\ud83d \ud83d\ude00 \\ud83d \uDE00"', "a\ufffd 😀 \\ud83d \ufffd"
    answer = post(url, content=f'{{"id": {sent}, "text": {sent}, "user": {sent}}}').json()
    assert (answer["id"], answer["text"], answer["meta"]["user"]) == (read, read, read)
    assert post(url, "/v1/moderations", content=f'{{"input": {sent}}}').status_code == 200
    assert post(url, "/internal/explain", content=sent).json()["verdict"]["text"] == read
    correction = f'{{"id": "1", "label": "normal", "text": {sent}}}'
    assert post(url, "/internal/corrections", content=correction).json()["text"] == read
    assert refusal(post(url, "/v1/appeals", content=f'{{"id": "x", "reason": {sent}}}'))[0] == 404


def test_half_sent_headers_are_cut_off_while_an_idle_connection_is_kept(serve, monkeypatch):
    monkeypatch.setattr(connections, "HEADER_SECONDS", 0.5)
    address = "127.0.0.1", httpx.URL(serve()).port
    whole = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
    with socket.create_connection(address, 30) as idle:
        idle.sendall(whole)
        assert b"200 OK" in idle.recv(10_000)
        for sent in (b"", whole[:-4]):
            with socket.create_connection(address, 30) as slow:
                slow.sendall(sent)
                assert slow.recv(10_000) == b""
        idle.sendall(whole)
        assert b"200 OK" in idle.recv(10_000)
        idle.sendall(whole[:-4])
        assert idle.recv(10_000) == b""


def test_a_broken_encoder_stops_the_start_though_easy_comments_never_reach_it(
    serve, served_stages, monkeypatch
):
    def broken():
        raise DecloakError("no encoder")

    monkeypatch.setattr(served_stages.filter, "check", broken)
    with pytest.raises(DecloakError, match="no encoder"):
        serve()


def test_bad_and_oversized_requests_are_refused_with_the_reason(serve):
    url = serve(max_body_bytes=5000, max_batch=3, max_queue=4)
    zipped = {"content": gzip.compress(b" " * 100_000), "headers": {"Content-Encoding": "gzip"}}
    for request, expected in [
        ({"content": b"{"}, (400, "not_json")),
        ({"content": b'{"text": "\xff"}'}, (400, "not_json")),
        ({"json": {"input": "a"}}, (400, "no_text")),
        ({"json": ["a", 1]}, (400, "no_text")),
        ({"json": ["a"] * 4}, (413, "batch_too_large")),
        ({"json": "a" * 2000}, (413, "batch_too_large")),
        ({"json": "a" * 5000}, (413, "body_too_large")),
        ({"content": iter([b" " * 3000] * 2)}, (413, "body_too_large")),
        (zipped, (413, "body_too_large")),
        ({"path": "/v1/nothing"}, (404, "not_found")),
        ({"path": "/v1/feedback"}, (409, "no_broker")),
    ]:
        assert refusal(post(url, **request)) == expected
    assert post(url, json=["a"] * 3).status_code == 200


def test_without_a_key_other_sites_are_turned_away(serve):
    url = serve()
    assert refusal(post(url, json="a", headers={"Origin": "https://example.test"})) == (403, "bad_origin")
    assert refusal(post(url, json="a", headers={"Origin": "null"})) == (403, "bad_origin")
    rebound = {"Host": "localhost.example.test", "Origin": "http://localhost.example.test"}
    assert refusal(post(url, json="a", headers=rebound)) == (403, "bad_host")
    for headers in ({"Origin": url}, {"Host": "localhost:1"}, {"Host": "[::1]:1"}):
        assert post(url, json="a", headers=headers).status_code == 200


def test_the_key_guards_all_but_the_empty_page_and_the_probe(serve):
    with httpx.Client(base_url=serve(api_key="secret"), trust_env=False) as client:
        for path in ("/v1/moderate", "/v1/moderations", "/v1/feedback", "/internal/explain", "/v1/decisions"):
            assert refusal(client.post(path, json="a")) == (401, "invalid_api_key")
        for path in ("/v1/feedback", "/internal/live", "/internal/status", "/v1/queue", "/v1/shadows/a"):
            assert refusal(client.get(path)) == (401, "invalid_api_key")
        assert [client.get(path).status_code for path in ("/", "/page/live.js", "/healthz")] == [200] * 3
        assert client.get("/page/..%2Fapp.py").status_code == 404


@pytest.mark.parametrize("key", [None, " "])
def test_binding_beyond_loopback_needs_a_key(serve, key):
    with pytest.raises(SettingsError, match="DECLOAK_API_KEY"):
        serve(host="0.0.0.0", api_key=key)


def test_a_missing_policy_stops_the_start_and_an_edit_needs_no_restart(serve, tmp_path):
    policy = tmp_path / "policy.toml"
    with pytest.raises(DecloakError, match=r"policy\.toml"):
        serve(Stages(load_settings(profile="fast", policy=policy)))
    policy.write_text('[[rule]]\nname = "first"\naction = "allow"')
    url = serve(Stages(load_settings(profile="fast", policy=policy)))
    before = post(url, json=KIND).json()
    policy.write_text('[[rule]]\nname = "second"\naction = "block"')
    deadline = time.monotonic() + 30
    while (after := post(url, json=KIND).json())["rule"] == "first":
        assert time.monotonic() < deadline
    assert (before["action"], after["action"]) == ("allow", "block")
    assert before["versions"]["policy"] != after["versions"]["policy"]


HANGING = """
import sys, time, decloak.cli
from pipeline.stages import Stages

def moderate(stages, comments, moderate=Stages.moderate):
    if comments[0].text == "hang":
        print('"hanging"', file=sys.stderr, flush=True)
        time.sleep(600)
    return moderate(stages, comments)

Stages.moderate = moderate
decloak.cli.main()
"""


@pytest.mark.slow
def test_the_command_says_where_it_listens_and_stops_though_a_model_hangs():
    options = ["--profile", "fast", "--port", "0", "--drain-seconds", "2"]
    with subprocess.Popen(
        [sys.executable, "-c", HANGING, "serve", *options], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            url = next(json.loads(line)["url"] for line in server.stderr if '"listening"' in line)
            assert url.startswith("http://127.0.0.1:")
            assert post(url, json={"text": KIND}).json()["action"] == "allow"
            with ThreadPoolExecutor(1) as client:
                client.submit(post, url, json="hang")
                next(line for line in server.stderr if "hanging" in line)
                server.send_signal(signal.SIGTERM)
                assert server.wait(20) == 0
        finally:
            server.kill()
