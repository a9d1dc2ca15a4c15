import json
from pathlib import Path

import pytest
from jsonschema import ValidationError, validate

from decloak.review.records import Decision, PileOn, RepeatOffender
from decloak.schemas import record_schemas
from pipeline.records import Comment, Source

PUBLISHED = {
    path.stem: json.loads(path.read_bytes()) for path in Path(__file__).parents[2].glob("docs/schemas/*.json")
}


def test_the_published_schemas_are_those_of_the_records():
    assert record_schemas() == PUBLISHED, "run `make schemas`"


def test_real_records_fit_their_schemas_and_a_wrong_one_does_not(bundled):
    texts = ["你就是个沙比", "привет", "好" * 10_001]
    comments = [Comment("c", text, {"room": 1}, Source("in", 0, 1, 2)) for text in texts]
    unveiled = bundled("fast").unveil(comments)
    verdicts = bundled("fast").classify(unveiled)

    for name, records in {"unveiled": unveiled, "verdict": verdicts}.items():
        for record in records:
            validate(json.loads(record.to_json()), PUBLISHED[name])
    validate({"text": "好", "id": 7, "room": 1}, PUBLISHED["comment"])
    with pytest.raises(ValidationError):
        validate(verdicts[0].to_dict() | {"label": "rude"}, PUBLISHED["verdict"])


def test_decisions_and_both_kinds_of_alert_fit_their_schemas():
    about = {"id": "c", "item": "i", "text": "好", "source": None, "meta": {}}
    decision = Decision(**about, action="allow", previous_action="review", moderator="m")
    times = {"first_at": 1, "last_at": 2}
    pile_on = PileOn(thread="t", comments=9, abusive=5, usual_rate=0.1, **times)

    validate(json.loads(decision.to_json()), PUBLISHED["decision"])
    for alert in pile_on, RepeatOffender(author="a", strikes=3, **times):
        validate(json.loads(alert.to_json()), PUBLISHED["alert"])
    with pytest.raises(ValidationError):
        validate(json.loads(decision.to_json()), PUBLISHED["alert"])
