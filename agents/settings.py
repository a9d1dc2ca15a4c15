"""The settings that say which Kafka to use, and how."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, SecretStr

TOPIC_NAME = r"^[A-Za-z0-9._-]{1,200}$"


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
        default="earliest", description="Where a group with no committed offset starts on the input topic."
    )
    text_field: str = Field(
        default="text", description="The field that holds the comment; a.b for a nested one."
    )
    id_field: str = Field(default="id", description="The field that holds the id; a.b for a nested one.")
    value_format: Literal["json", "text"] = Field(
        default="json",
        description="Whether a value on the input topic is a JSON object or the comment itself.",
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
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = Field(
        default="PLAIN", description="How to log in to Kafka."
    )
    sasl_username: str | None = Field(default=None, description="The Kafka user. Setting it turns SASL on.")
    sasl_password: SecretStr | None = Field(default=None, description="That user's password.")


CONNECTION = ("broker", "prefix", "tls", "tls_ca", "tls_cert", "tls_key", "sasl_mechanism", "sasl_username")
NEW_TOPICS = ("partitions", "replication", "topic_config")
