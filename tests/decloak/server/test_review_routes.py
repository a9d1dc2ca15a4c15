import json
from urllib.parse import quote

import pytest
from confluent_kafka.admin import NewPartitions

from decloak.review import moderators, positions, unpublished
from decloak.review.database import DatabaseError
from decloak.review.items import item_key
from tests.support.outside import wait_for
from tests.support.review import NO_SAMPLES
from tests.support.verdicts import verdict

UNREAD = "好" * 10_001  # goes to review whatever the models are


def refusal(response):
    return response.status_code, response.json()["error"]["code"]


def test_the_queue_works_with_no_kafka_and_no_set_up(serve, client, data_folder):
    api, id = client(serve(**NO_SAMPLES)), "a/b c?评论"
    api.post("/v1/moderate", json=[{"id": id, "text": UNREAD}, "今天天气不错"])
    assert api.get("/v1/queue").json()["pending"] == 1
    claimed = api.post("/v1/queue/claim").json()
    assert (claimed["verdict"]["id"], api.post("/v1/queue/claim").status_code) == (id, 204)
    made = api.post("/v1/decisions", json={"item": claimed["item"], "action": "block", "note": "spam"}).json()
    assert (made["id"], made["moderator"], made["note"]) == (id, "local", "spam")
    assert api.get("/v1/queue").json() == {"pending": 0, "items": [], "next": None}
    assert api.post("/v1/appeals", json={"id": id, "reason": "no"}).json()["against"] == made["decision"]

    history = client(serve()).get(f"/v1/comments/{quote(id, safe='')}").json()
    assert [len(history[name]) for name in ("verdicts", "decisions", "appeals")] == [1, 1, 1]
    polled = api.get("/v1/decisions").json()
    assert polled["decisions"] == [made]
    assert api.get("/v1/decisions", params={"after": polled["next"]}).json()["decisions"] == []
    assert (data_folder / "comments.sqlite3").stat().st_mode & 0o077 == 0


def test_comments_without_ids_are_not_taken_for_edits_of_comment_1(serve, client):
    api = client(serve())
    assert [api.post("/v1/moderate", json=UNREAD + end).json()["id"] for end in "ab"] == ["1", "1"]
    ids = {each["verdict"]["id"] for each in api.get("/v1/queue").json()["items"]}
    assert len(ids) == 2 and all(each.startswith("unnamed:") for each in ids)


def test_paging_reaches_every_item_while_others_are_decided(serve, client, review, sqlite_url):
    review.add(*(verdict(str(number), abuse=0.5 + number % 3 / 10) for number in range(120)))
    api, expected, seen, after = client(serve(database=sqlite_url)), review.waiting(), [], ""
    assert api.get("/v1/queue?offset=119").json()["items"][0]["verdict"]["id"] == expected[-1]
    while after is not None:
        page = api.get("/v1/queue", params={"after": after}).json()
        seen, after = seen + [each["verdict"]["id"] for each in page["items"]], page["next"]
        review.decide(page["items"][0]["item"], "allow")
    assert seen == expected


def test_bad_requests_are_refused_with_the_reason_and_change_nothing(
    serve, client, review, sqlite_url, tmp_path
):
    review.add(verdict("1"))
    (tmp_path / "policy.toml").write_text('actions = ["hide"]\n[[rule]]\nname = "all"\naction = "hide"')
    api = client(serve(database=sqlite_url, policy=tmp_path / "policy.toml"))
    good = {"item": item_key(verdict("1")), "action": "hide"}
    for path, body, expected in [
        ("/v1/decisions", [good], (400, "not_object")),
        ("/v1/decisions", good | {"action": "ban"}, (400, "bad_record")),
        ("/v1/decisions", good | {"action": "review"}, (400, "bad_record")),
        ("/v1/decisions", good | {"label": "toxic"}, (400, "bad_record")),
        ("/v1/decisions", good | {"note": "a" * 2001}, (400, "bad_record")),
        ("/v1/decisions", good | {"rejected": [{"start": 0, "end": 99, "word": "a"}]}, (400, "bad_record")),
        ("/v1/decisions", good | {"item": "\0"}, (404, "unknown_item")),
        ("/v1/decisions/x/undo", {}, (404, "unknown_decision")),
        ("/v1/appeals", {"id": 2}, (404, "unknown_comment")),
        ("/v1/appeals", {"reason": "a"}, (400, "bad_record")),
        ("/v1/queue/claim", {"kind": "odd"}, (400, "bad_record")),
    ]:
        assert refusal(api.post(path, json=body)) == expected
    for query in ("limit=0", "limit=x", "after=1", f"after=1-1-{10**30}", "offset=-1"):
        assert refusal(api.get(f"/v1/queue?{query}")) == (400, "bad_record")
    assert review.waiting() == ["1"]
    assert api.post("/v1/decisions", json=good).json()["action"] == "hide"


@pytest.mark.parametrize("api_key", [None, "secret"])
def test_a_moderators_key_names_them_until_it_is_revoked(serve, client, review, sqlite_url, api_key):
    url = serve(database=sqlite_url, api_key=api_key)
    key = review.write(moderators.add, "小王")
    assert client(url, key).get("/internal/status").json()["moderator"] == "小王"
    assert (
        refusal(client(url).get("/v1/queue"))
        == refusal(client(url, "guess").get("/v1/queue"))
        == (401, "invalid_api_key")
    )
    assert client(url, api_key).post("/v1/moderate", json="你好").status_code == 200
    review.write(moderators.remove, "小王")
    assert refusal(client(url, key).get("/v1/queue")) == (401, "invalid_api_key")
    assert client(url, api_key).get("/internal/status").json()["moderator"] == ("api" if api_key else "local")


def test_with_no_writable_folder_the_server_serves_and_says_that_the_queue_is_off(
    serve, client, data_folder, kafka, kafka_prefix
):
    data_folder.parent.write_text("a file, in which not even root can make a folder")
    api = client(serve(broker=kafka.address, prefix=kafka_prefix, partitions=1))
    assert api.post("/v1/moderate", json=UNREAD).json()["action"] == "review"
    assert (api.get("/healthz").json()["queue"], refusal(api.get("/v1/queue"))) == ("off", (409, "no_queue"))
    api.post("/v1/feedback", json={"id": "1", "text": "a", "label": "hate"})
    assert api.get("/v1/feedback").json() == {"id": "1", "text": "a", "label": "hate"}
    with pytest.raises(DatabaseError):
        serve(database=f"sqlite:///{data_folder}/asked-for.sqlite3")


def test_while_the_database_is_down_a_verdict_that_needs_it_is_refused_and_not_dropped(
    serve, client, postgres
):
    api = client(serve(database=postgres.new_database(), **NO_SAMPLES))
    postgres.stop()
    try:
        assert api.post("/v1/moderate", json="今天天气不错").status_code == 200
        assert refusal(api.post("/v1/moderate", json=UNREAD)) == (503, "unavailable")
    finally:
        postgres.start()
    assert api.post("/v1/moderate", json=UNREAD).status_code == 200
    assert api.get("/v1/queue").json()["pending"] == 1


def test_two_servers_follow_the_topic_from_its_start_and_publish_once(
    serve, client, kafka, kafka_prefix, postgres
):
    labeled = f"{kafka_prefix}.labeled"
    kafka.create(labeled, 2)
    not_a_number = verdict("nan", abuse=0.75).to_json().replace(b"0.25", b"NaN")
    kafka.send(
        labeled, [b"junk", None, not_a_number, *(verdict(str(n), author="x").to_json() for n in range(600))]
    )
    settings = {"broker": kafka.address, "prefix": kafka_prefix, "partitions": 1, "author_field": "author"}
    settings["database"] = postgres.new_database()
    first, second = (client(serve(**settings)) for _ in range(2))
    kafka.admin.create_partitions([NewPartitions(labeled, 3)])[labeled].result()
    wait_for(lambda: len(kafka.partitions(labeled)) == 3)
    kafka.send(labeled, [(verdict("late").to_json(), {"partition": 2})])
    wait_for(lambda: second.get("/v1/queue").json()["pending"] == 601)

    for api in (first, second):
        item = api.post("/v1/queue/claim").json()["item"]
        api.post("/v1/decisions", json={"item": item, "action": "block", "label": "hate"})
    wait_for(lambda: not first.get("/internal/status").json()["progress"]["unpublished"])
    decisions = list(kafka.read(f"{kafka_prefix}.decisions"))
    assert [json.loads(each.value()) for each in decisions] == first.get("/v1/decisions").json()["decisions"]
    assert [each.key().decode() for each in decisions] == [
        each["id"] for each in kafka.values(f"{kafka_prefix}.feedback")
    ]
    assert [each["author"] for each in kafka.values(f"{kafka_prefix}.alerts")] == ["x"]
    assert first.get("/v1/quality").json()["verdicts"]["review"] == 601


def test_a_decision_that_reached_kafka_before_a_crash_is_not_sent_again_and_a_large_one_is_cut_down(
    serve, kafka, kafka_prefix, review, sqlite_url
):
    topic = f"{kafka_prefix}.decisions"
    kafka.create(topic, 1, {"max.message.bytes": "20000"})
    review.add(verdict("sent"), verdict("unsent"), large := verdict("large", text="好" * 10_000))
    made = [review.decide(each, "block") for each in (verdict("sent"), verdict("unsent"), large)]
    review.write(unpublished.take, "crashed", "decisions")
    review.write(unpublished.end_turn, "crashed")
    kafka.send(topic, [made[0].to_json()])
    serve(broker=kafka.address, prefix=kafka_prefix, partitions=1, database=sqlite_url)
    wait_for(lambda: not review.unpublished("decisions"))
    published = [(each["id"], each["text"]) for each in kafka.values(topic)]
    assert published == [("sent", "comment sent"), ("unsent", "comment unsent"), ("large", None)]


def test_a_topic_that_was_made_anew_is_read_from_its_start(serve, kafka, kafka_prefix, review, sqlite_url):
    labeled = f"{kafka_prefix}.labeled"
    review.write(positions.save, labeled, {0: positions.Position(3, 1000)})
    kafka.create(labeled, 1)
    kafka.send(labeled, [verdict(str(number)).to_json() for number in range(5)])
    serve(broker=kafka.address, prefix=kafka_prefix, partitions=1, database=sqlite_url)
    assert wait_for(review.stored) == ["0", "1", "2", "3", "4"]
