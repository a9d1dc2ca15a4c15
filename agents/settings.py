"""The settings that say which Kafka to use, and how."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, SecretStr

TOPIC_NAME = r"^[A-Za-z0-9._-]{1,200}$"
SHADOW_NAME = r"[A-Za-z0-9_-]{1,30}"  # no dot, so that its inner topics are never taken for another shadow
HTTP_URL = r"^https?://"


def pairs(entries: Iterable[str]) -> list[tuple[str, str]]:
    split = [entry.partition("=") for entry in entries]
    if not all(name.strip() and equals for name, equals, _ in split):
        raise ValueError("should be NAME=VALUE")
    return [(name.strip(), value.strip()) for name, _, value in split]


def _checked_pairs(entries: list[str]) -> list[str]:
    pairs(entries)
    return entries


Pairs = Annotated[list[str], AfterValidator(_checked_pairs)]


class StreamSettings(BaseModel):
    broker: str = Field(
        default="localhost:9092", description="Kafka as HOST:PORT; separate several with commas."
    )
    prefix: str = Field(
        default="comments", pattern=TOPIC_NAME, description="What every topic's name starts with."
    )
    input_topic: str | None = Field(
        default=None,
        pattern=TOPIC_NAME,
        description="The topic that comments arrive on; the prefix if unset.",
    )
    group: str | None = Field(
        default=None,
        min_length=1,
        description="Each stage joins the group GROUP.STAGE; decloak.PREFIX if unset.",
    )
    start: Literal["earliest", "latest"] = Field(
        default="earliest", description="Where a group with no offsets at all starts on the input topic."
    )
    delivery: Literal["at-least-once", "exactly-once"] = Field(
        default="at-least-once",
        description="Exactly-once commits outputs and offsets in Kafka transactions.",
    )
    text_field: str = Field(
        default="text", description="The field that holds the comment; a.b for a nested one."
    )
    id_field: str = Field(default="id", description="The field that holds the id; a.b for a nested one.")
    value_format: Literal["json", "text"] = Field(
        default="json",
        description="Whether a value on the input topic is a JSON object or the comment itself.",
    )
    only: Pairs = Field(
        default=[],
        description="FIELD=VALUE that a record must have, or else it is counted and skipped; repeatable.",
    )
    schema_registry: str | None = Field(
        default=None,
        pattern=HTTP_URL,
        description="URL of a Confluent-compatible registry, for Avro, Protobuf and JSON Schema values.",
    )
    schema_registry_username: str | None = Field(default=None, description="The registry's user or API key.")
    schema_registry_password: SecretStr | None = Field(default=None, description="That user's password.")
    schema_registry_ca: Path | None = Field(
        default=None, description="PEM file of the authorities that the registry's certificate may come from."
    )

    partitions: int = Field(default=6, ge=1, description="Partitions of a topic that decloak creates.")
    replication: int | None = Field(
        default=None,
        ge=1,
        description="Replicas of a topic that decloak creates; the broker's default if unset.",
    )
    topic_config: list[str] = Field(
        default=[],
        description="KEY=VALUE for a topic that decloak creates, such as retention.ms; repeatable.",
    )

    batch_records: int = Field(default=512, ge=1, description="The most records that an agent takes at once.")
    max_request_bytes: int | None = Field(
        default=None,
        ge=16_384,
        description="The largest request that the broker takes; just under 1 MB if unset.",
    )
    session_seconds: float = Field(
        default=15, gt=0, description="How long a dead worker keeps its partitions before another takes them."
    )
    stall_seconds: float = Field(default=120, gt=0, description="How long without progress fails liveness.")
    drain_seconds: float = Field(default=25, gt=0, description="How long a worker may take to stop.")
    health_host: str = Field(default="127.0.0.1", description="The address of a worker's probes and metrics.")
    health_port: int = Field(
        default=0, ge=0, le=65535, description="Their port; 0 takes a free one and logs it."
    )

    tls: bool = Field(default=False, description="Reach Kafka over TLS. Any TLS file implies it.")
    tls_ca: Path | None = Field(
        default=None, description="PEM file of trusted authorities; the system's if unset."
    )
    tls_cert: Path | None = Field(default=None, description="PEM file with the client's certificate.")
    tls_key: Path | None = Field(default=None, description="PEM file with the client's key.")
    tls_key_password: SecretStr | None = Field(default=None, description="The password of that key.")
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"] = Field(
        default="PLAIN", description="How to log in to Kafka."
    )
    sasl_username: str | None = Field(default=None, description="The Kafka user. Setting it turns SASL on.")
    sasl_password: SecretStr | None = Field(default=None, description="That user's password.")
    sasl_token_url: str | None = Field(
        default=None, pattern=HTTP_URL, description="For OAUTHBEARER: the issuer's token endpoint."
    )
    sasl_scope: str | None = Field(default=None, description="The scope to ask that issuer for.")
    sasl_token_file: Path | None = Field(
        default=None, description="For OAUTHBEARER: a file that holds a token, read at each login."
    )
    sasl_extension: Pairs = Field(default=[], description="NAME=VALUE to send with the token; repeatable.")

    _is_shadow: bool = False  # no setting, since a variable or a file would send the server there too

    @property
    def labeled_topic(self) -> str:
        return self.prefix if self._is_shadow else f"{self.prefix}.labeled"

    def for_shadow(self, name: str) -> Self:
        """The same input, with groups and topics of its own."""
        own = {
            "prefix": f"{self.prefix}.shadow.{name}",
            "group": self.group and f"{self.group}.shadow.{name}",
        }
        shadow = self.model_copy(update=own | {"input_topic": self.input_topic or self.prefix})
        shadow._is_shadow = True
        return shadow


CONNECTION = (
    *("broker", "prefix", "max_request_bytes", "tls", "tls_ca", "tls_cert", "tls_key"),
    *("sasl_mechanism", "sasl_username", "sasl_token_url", "sasl_scope", "sasl_token_file", "sasl_extension"),
)
REGISTRY = ("schema_registry", "schema_registry_username", "schema_registry_ca")
NEW_TOPICS = ("partitions", "replication", "topic_config")
