"""TLS, SASL and ACLs against a real broker, and health while that broker is away."""

import json
import signal
import threading
import time
from base64 import b64encode, urlsafe_b64encode
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs

import pytest
import trustme
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    ResourcePatternType,
    ResourceType,
)
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    load_pem_private_key,
)

from agents.broker.java import JavaBroker, free_port
from tests.agents.support import comments, matched_ids, probes
from tests.support.outside import Kafka, WorkerProcess

PASSWORD = "correct-horse-7"


def unsigned_token(user, seconds):
    """What Kafka's own validator takes when it is given no issuer's keys."""
    now = int(time.time())
    parts = {"alg": "none"}, {"sub": user, "iat": now - 100, "exp": now + seconds}
    return "".join(urlsafe_b64encode(json.dumps(each).encode()).decode().rstrip("=") + "." for each in parts)


@pytest.fixture(scope="module")
def issuer():
    """A stand-in for an OAuth issuer. The scope decides how long a token lasts."""
    scopes = []

    class Issuer(BaseHTTPRequestHandler):
        def do_POST(self):
            form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
            login = "Basic " + b64encode(f"mod:{PASSWORD}".encode()).decode()
            if self.headers["Authorization"] != login or form["grant_type"] != ["client_credentials"]:
                return self.send_error(401)
            scopes.extend(form["scope"])
            seconds = {"kafka": 3600, "brief": 5, "expired": -50}[form["scope"][0]]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(
                json.dumps({"access_token": unsigned_token("mod", seconds), "expires_in": seconds}).encode()
            )

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Issuer) as server:
        threading.Thread(target=server.serve_forever).start()
        yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}/token", scopes=scopes)
        server.shutdown()


@pytest.fixture(scope="module")
def secured(java, issuer, tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    ca, server, client = (folder / f"{name}.pem" for name in ("ca", "server", "client"))
    authority.cert_pem.write_to_path(ca)
    for path, name in (server, "127.0.0.1"), (client, "client.test"):
        issued = authority.issue_cert(name)
        key = load_pem_private_key(issued.private_key_pem.bytes(), None)
        pkcs8 = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())  # all that Kafka reads
        path.write_bytes(pkcs8 + issued.cert_chain_pems[0].bytes())
    (token_file := folder / "token").write_text(unsigned_token("mod", 3600) + "\n")
    login = "org.apache.kafka.common.security.{} required{};"
    jaas = "listener.name.sasl_ssl.{}.sasl.jaas.config"
    properties = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": server,
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": ca,
        "listener.name.ssl.ssl.client.auth": "required",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512,OAUTHBEARER",
        jaas.format("oauthbearer"): login.format(
            "oauthbearer.OAuthBearerLoginModule", ' unsecuredLoginStringClaim_sub="broker"'
        ),
        # With this, the broker hangs up as a token expires.
        "listener.name.sasl_ssl.oauthbearer.connections.max.reauth.ms": "3600000",
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS;User:mod",
        "ssl.principal.mapping.rules": "RULE:^.*$/mod/",
        jaas.format("plain"): login.format(
            "plain.PlainLoginModule", f' user_mod="{PASSWORD}" user_limited="{PASSWORD}"'
        ),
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
            oauth=sasl
            | {
                "sasl_mechanism": "OAUTHBEARER",
                "sasl_token_url": issuer.url,
                "sasl_password": PASSWORD,
                "sasl_scope": "kafka",
            },
            token=sasl | {"sasl_mechanism": "OAUTHBEARER", "sasl_token_file": token_file},
        )


@pytest.fixture
def run_with(decloak, monkeypatch):
    def run_with(settings, *arguments):
        for name, value in settings.items():
            monkeypatch.setenv(f"DECLOAK_{name.upper()}", str(value or ""))
        return decloak(*arguments, "--broker", settings["broker"], "--log-level", "debug")

    return run_with


@pytest.mark.parametrize("way", ["mutual", "plain", "scram", "oauth", "token"])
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
        ("oauth", {"sasl_password": "wrong-horse-7"}, "HTTP 401"),
        ("oauth", {"sasl_scope": "expired"}, "SASL"),
        ("oauth", {"sasl_token_url": None}, "either"),
        ("token", {"sasl_token_file": "missing"}, "sasl_token_file"),
        ("token", {"sasl_mechanism": "PLAIN"}, "OAUTHBEARER"),
        ("mutual", {"tls_cert": None}, "TLS"),
        ("mutual", {"tls_cert": None, "tls_ca": None}, "TLS"),
    ],
)
def test_a_mistake_gives_one_line_without_the_secret(secured, run_with, way, mistake, cause):
    result = run_with(getattr(secured, way) | mistake, "send", "--text", "你好")

    (line,) = result.stderr.splitlines()
    assert result.exit_code == 1 and cause in line and "horse" not in line


def test_a_worker_outlives_its_token(secured, issuer, start, kafka_prefix):
    worker = start("match", **secured.oauth | {"sasl_scope": "brief"}).ready()
    worker.until(lambda: issuer.scopes.count("brief") >= 3)
    secured.kafka.send(kafka_prefix, comments(5))

    worker.until(lambda: len(set(matched_ids(secured.kafka, kafka_prefix))) == 5)


def test_the_documented_rights_are_enough_and_a_missing_one_is_named(secured, start, kafka_prefix):
    kafka, group = secured.kafka, f"decloak.{kafka_prefix}"

    def allow(resource, name, operation):
        kind, what = ResourceType[resource], AclOperation[operation]
        rule = AclBinding(
            kind, name, ResourcePatternType.PREFIXED, "User:limited", "*", what, AclPermissionType.ALLOW
        )
        kafka.admin.create_acls([rule])[rule].result()

    for end in "", ".candidates", ".dead":
        kafka.create(kafka_prefix + end)
    kafka.send(kafka_prefix, comments(5))
    allow("TOPIC", kafka_prefix, "READ")
    allow("TOPIC", f"{kafka_prefix}.", "WRITE")
    allow("GROUP", group, "READ")
    limited = secured.plain | {"sasl_username": "limited", "delivery": "exactly-once"}

    assert "TransactionalIdAuthorizationFailed" in str(start("match", **limited).failure())
    allow("TRANSACTIONAL_ID", group, "WRITE")
    start("match", **limited).until(lambda: matched_ids(kafka, kafka_prefix) == list(range(5)))


def test_a_worker_is_alive_but_unready_while_its_broker_is_away_and_then_carries_on(
    secured, start, kafka_prefix, tmp_path
):
    worker = start("match", stall_seconds=4, **secured.scram).ready()
    where = ["--broker", secured.broker.address, "--prefix", f"{kafka_prefix}-2"]
    leaving = WorkerProcess(tmp_path / "log", "--stage", "match", "--drain-seconds", "3", *where)
    leaving.event("ready")

    secured.broker.stop()
    assert leaving.end(signal.SIGTERM) in (0, 1)  # it ends, though it cannot leave its group
    assert "Traceback" not in leaving.log.read_text()
    worker.until(lambda: probes(worker)[1] == 503)  # which takes longer than stall_seconds
    assert probes(worker) == (200, 503)
    secured.broker.start()
    secured.kafka.send(kafka_prefix, comments(5))

    worker.until(lambda: secured.kafka.size(f"{kafka_prefix}.candidates") == 5)
    worker.until(lambda: probes(worker) == (200, 200))
    worker.stop()
