"""A real schema registry: Apicurio, from Maven, through its Confluent-compatible API."""

import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from agents.broker.java import HOST, free_port
from tests.support.outside import http_get, wait_for

VERSION = "2.3.1.Final"
API = "/apis/ccompat/v6"


def _jar() -> Path:
    cache = user_cache_path("decloak", ensure_exists=True)
    folder = cache / f"apicurio-{VERSION}"
    with FileLock(cache / "apicurio.lock"):
        if not folder.is_dir():
            with tempfile.TemporaryDirectory(dir=cache) as work:
                goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"
                artifact = f"-Dartifact=io.apicurio:apicurio-registry-app:{VERSION}:tar.gz:all"
                subprocess.run(
                    ["mvn", "-B", "-q", goal, artifact, f"-DoutputDirectory={work}"], cwd=work, check=True
                )
                with tarfile.open(next(Path(work).glob("*.tar.gz"))) as archive:
                    archive.extractall(Path(work, "app"), filter="data")
                Path(work, "app").rename(folder)
    return next(folder.glob("*runner.jar"))


@contextmanager
def apicurio() -> Iterator[tuple[str, "subprocess.Popen[bytes]"]]:
    """Its URL, and its process."""
    port = free_port()
    lean = ["-Xmx400m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
    where = [f"-Dquarkus.http.host={HOST}", f"-Dquarkus.http.port={port}"]

    def answers() -> bool:
        with suppress(OSError):
            return http_get(port, f"{API}/subjects")[0] == 200
        return False

    with subprocess.Popen(["java", *lean, *where, "-jar", _jar()], stdout=subprocess.DEVNULL) as process:
        try:
            wait_for(answers, pause=0.5)
            yield f"http://{HOST}:{port}{API}", process
        finally:
            process.kill()
