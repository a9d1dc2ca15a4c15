"""TLS and SASL against a real broker, and health while that broker is away."""

import signal
from contextlib import closing
from types import SimpleNamespace

import pytest
import trustme
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    load_pem_private_key,
)

from agents.broker.java import JavaBroker, free_port
from tests.agents.support import comments
from tests.support.outside import Kafka, WorkerProcess, http_get

PASSWORD = "correct-horse-7"


@pytest.fixture(scope="module")
def secured(java, tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    ca, server, client = (folder / f"{name}.pem" for name in ("ca", "server", "client"))
    authority.cert_pem.write_to_path(ca)
    for path, name in (server, "127.0.0.1"), (client, "client.test"):
        issued = authority.issue_cert(name)
        key = load_pem_private_key(issued.private_key_pem.bytes(), None)
        pkcs8 = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())  # all that Kafka reads
        path.write_bytes(pkcs8 + issued.cert_chain_pems[0].bytes())
    login = "org.apache.kafka.common.security.{} required{};"
    jaas = "listener.name.sasl_ssl.{}.sasl.jaas.config"
    properties = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": server,
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": ca,
        "listener.name.ssl.ssl.client.auth": "required",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
        jaas.format("plain"): login.format("plain.PlainLoginModule", f' user_mod="{PASSWORD}"'),
        jaas.format("scram-sha-512"): login.format("scram.ScramLoginModule", ""),
    }
    ports = {"SSL": free_port(), "SASL_SSL": free_port()}
    users = [f"SCRAM-SHA-512=[name=mod,password={PASSWORD}]"]
    with closing(JavaBroker(listeners=ports, properties=properties, users=users)) as broker:
        broker.start()
        sasl = {"broker": f"127.0.0.1:{ports['SASL_SSL']}", "tls_ca": ca, "sasl_username": "mod"}
        yield SimpleNamespace(
            broker=broker,
            kafka=Kafka(broker.address),
            mutual={"broker": f"127.0.0.1:{ports['SSL']}", "tls_ca": ca, "tls_cert": client},
            plain=sasl | {"sasl_password": PASSWORD},
            scram=sasl | {"sasl_password": PASSWORD, "sasl_mechanism": "SCRAM-SHA-512"},
        )


@pytest.fixture
def run_with(decloak, monkeypatch):
    def run_with(settings, *arguments):
        for name, value in settings.items():
            monkeypatch.setenv(f"DECLOAK_{name.upper()}", str(value or ""))
        return decloak(*arguments, "--broker", settings["broker"], "--log-level", "debug")

    return run_with


@pytest.mark.parametrize("way", ["mutual", "plain", "scram"])
def test_commands_and_agents_log_in(secured, run_with, start, kafka_prefix, way):
    settings = getattr(secured, way)
    sent = run_with(settings, "send", "--text", "你好")
    start("match", **settings).ready().until(lambda: secured.kafka.backlog(kafka_prefix, "match") == 0)

    assert sent.exit_code == 0 and PASSWORD not in sent.output
    assert [each["comment"]["text"] for each in secured.kafka.values(f"{kafka_prefix}.candidates")] == [
        "你好"
    ]


@pytest.mark.parametrize(
    ("way", "mistake", "cause"),
    [
        ("plain", {"sasl_password": "wrong-horse-7"}, "SASL"),
        ("scram", {"sasl_password": "wrong-horse-7"}, "SASL"),
        ("plain", {"sasl_password": None}, "DECLOAK_SASL_PASSWORD"),
        ("plain", {"tls_ca": None, "tls": True}, "CERTIFICATE_VERIFY_FAILED"),
        ("plain", {"tls_ca": "missing.pem"}, "TLS files"),
        ("mutual", {"tls_cert": None}, "TLS"),
        ("mutual", {"tls_cert": None, "tls_ca": None}, "TLS"),
    ],
)
def test_a_mistake_gives_one_line_without_the_secret(secured, run_with, way, mistake, cause):
    result = run_with(getattr(secured, way) | mistake, "send", "--text", "你好")

    (line,) = result.stderr.splitlines()
    assert result.exit_code == 1 and cause in line and "horse" not in line


def test_a_worker_is_unready_while_its_broker_is_away_and_then_carries_on(
    secured, start, kafka_prefix, tmp_path
):
    worker = start("match", **secured.scram).ready()
    where = ["--broker", secured.broker.address, "--prefix", f"{kafka_prefix}-2"]
    leaving = WorkerProcess(tmp_path / "log", "--stage", "match", "--drain-seconds", "3", *where)
    leaving.event("ready")

    secured.broker.stop()
    assert leaving.end(signal.SIGTERM) in (0, 1)  # it ends, though it cannot leave its group
    assert "Traceback" not in leaving.log.read_text()
    worker.until(lambda: http_get(worker.worker.health_port, "/readyz")[0] == 503)
    secured.broker.start()
    secured.kafka.send(kafka_prefix, comments(5))

    worker.until(lambda: secured.kafka.size(f"{kafka_prefix}.candidates") == 5)
    worker.until(lambda: http_get(worker.worker.health_port, "/readyz")[0] == 200)
    worker.stop()
