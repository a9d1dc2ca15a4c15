import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
PROGRAM = """
import sys, decloak.cli, lexicons, pipeline
print(lexicons.__file__, pipeline.__file__, file=sys.stderr)
decloak.cli.main()
"""


def test_a_wheel_moderates_outside_the_checkout_with_its_own_lexicons_and_weights(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert sum(path.stat().st_size for path in site.rglob("*.safetensors")) <= 40_000_000
    assert (site / "decloak/server/page/index.html").exists()
    assert [path.read_bytes() for path in site.rglob("NOTICE")] == [(ROOT / "NOTICE").read_bytes()]

    command = [sys.executable, "-c", PROGRAM, "moderate", "--profile", "fast", "--text", "你就是个辣鸡"]
    run = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}, capture_output=True, check=True
    )
    assert run.stderr.decode().count(str(site)) == 2
    verdict = json.loads(run.stdout)
    assert (verdict["unveiled"], verdict["label"]) == ("你就是个垃圾", "offensive")
