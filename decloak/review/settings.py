"""The settings that decide what is stored, and how it is reviewed."""

from pydantic import BaseModel, Field, SecretStr

CONTEXT_FIELDS = ("author_field", "thread_field", "parent_field")
DATABASE = ("database", "prefix")  # the prefix names the default database


class ReviewSettings(BaseModel):
    database: SecretStr | None = Field(
        default=None,
        description="SQLAlchemy URL of SQLite or PostgreSQL, or 'off'. Default: SQLite in your data folder.",
    )
    author_field: str | None = Field(
        default=None, min_length=1, description="Field that names the author; a.b for nested."
    )
    thread_field: str | None = Field(default=None, min_length=1, description="Field that names the thread.")
    parent_field: str | None = Field(
        default=None, min_length=1, description="Field with the id, or the text, of the comment replied to."
    )
    keep_allowed: float = Field(
        default=0.01, ge=0, le=1, description="Share of allowed comments that is stored."
    )
    check_allowed: float = Field(
        default=0.005, ge=0, le=1, description="Share of allowed comments that is queued as a spot check."
    )
    check_blocked: float = Field(
        default=0.02, ge=0, le=1, description="Share of blocked comments that is queued as a spot check."
    )
    lease_seconds: float = Field(
        default=300, gt=0, le=86_400, description="How long a claim holds an item unless it is renewed."
    )
    retention_days: float = Field(
        default=90, ge=0, le=36_500, description="How long a settled comment is kept; 0 for ever."
    )
    offender_strikes: int = Field(
        default=3, ge=1, description="Abusive comments that make a repeat offender."
    )
    offender_days: float = Field(
        default=30, gt=0, le=36_500, description="How long an abusive comment counts against its author."
    )
