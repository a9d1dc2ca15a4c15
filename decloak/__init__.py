"""Moderation that restores disguised abuse before it labels a comment."""

from decloak.moderator import Moderator
from pipeline.errors import BadRecord, DecloakError
from pipeline.records import Source, Span, Unveiled, Verdict
from pipeline.versions import DECLOAK_VERSION as __version__

__all__ = ["BadRecord", "DecloakError", "Moderator", "Source", "Span", "Unveiled", "Verdict", "__version__"]
