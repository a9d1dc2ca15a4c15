import json
import logging

import structlog

from decloak.logs import configure_logs


def logged(capsys):
    out, err = capsys.readouterr()
    assert out == ""
    return [json.loads(line) for line in err.splitlines()]


def test_comment_text_is_logged_only_when_asked_for(capsys):
    for allowed in (True, False):
        configure_logs(text=allowed)
        structlog.get_logger().info("seen", id="1", text="你就是个辣鸡\n")
        (event,) = logged(capsys)
        assert (event["id"], "text" in event) == ("1", allowed)


def test_other_libraries_are_heard_from_warning_up_in_the_same_form(capsys):
    configure_logs()
    logging.getLogger("library").info("chatter")
    logging.getLogger("library").warning("trouble")
    assert [(event["logger"], event["event"]) for event in logged(capsys)] == [("library", "trouble")]
