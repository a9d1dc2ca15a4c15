import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

EXAMPLE = Path(__file__).parents[2] / "examples/test_moderation.py"


def test_the_example_passes(kafka_broker, kafka_prefix):
    runpy.run_path(EXAMPLE)["test_a_disguised_insult_is_held_back"](kafka_broker, kafka_prefix)


@pytest.mark.parametrize(("ci", "outcome"), [("", "1 skipped"), ("true", "1 error")])
def test_without_a_runtime_a_users_test_skips_with_the_reason_but_fails_in_ci(tmp_path, ci, outcome):
    test = "import sys\nassert not {'torch', 'faust'} & set(sys.modules)\ndef test(kafka_broker): pass\n"
    (tmp_path / "test_mine.py").write_text(test)
    env = os.environ | {"CI": ci, "PATH": str(tmp_path), "DECLOAK_KAFKA_RUNTIME": "java"}

    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-ra"], cwd=tmp_path, env=env, capture_output=True, text=True
    )

    assert outcome in result.stdout and "Java 17" in result.stdout
