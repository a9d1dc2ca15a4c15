"""Tokens for SASL's OAUTHBEARER: from a file, or from an issuer by the client-credentials grant."""

import time
from base64 import b64encode
from typing import ClassVar
from urllib.parse import quote_plus

import aiohttp
from aiokafka.abc import AbstractTokenProvider
from aiokafka.errors import KafkaConnectionError

from agents.settings import StreamSettings, pairs
from pipeline.errors import DecloakError

ISSUER_SECONDS = 8
RENEW_AT = 0.8  # of a token's life


class NoToken(KafkaConnectionError):
    """To aiokafka a connection that failed, so that a running worker waits for the issuer to return."""


class TokenProvider(AbstractTokenProvider):
    # Shared, because a worker has many clients and issuers limit their callers.
    _issued: ClassVar[dict[tuple[object, ...], tuple[str, float]]] = {}

    def __init__(self, settings: StreamSettings) -> None:
        if (settings.sasl_token_url is None) == (settings.sasl_token_file is None):
            raise DecloakError("OAUTHBEARER needs either sasl_token_url or sasl_token_file.")
        if settings.sasl_token_url and not (settings.sasl_username and settings.sasl_password):
            raise DecloakError(
                "sasl_token_url needs the client's id in DECLOAK_SASL_USERNAME "
                "and its secret in DECLOAK_SASL_PASSWORD."
            )
        self._settings = settings

    def extensions(self) -> dict[str, str]:
        return dict(pairs(self._settings.sasl_extension))

    async def token(self) -> str:
        if self._settings.sasl_token_file is None:
            return await self._from_issuer()
        try:
            return self._settings.sasl_token_file.read_text("utf-8-sig").strip()
        except (OSError, ValueError) as error:
            raise NoToken(f"Cannot read sasl_token_file ({type(error).__name__}).") from None

    async def _from_issuer(self) -> str:
        settings = self._settings
        caller = settings.sasl_token_url, settings.sasl_username, settings.sasl_password, settings.sasl_scope
        token, renew_at = self._issued.get(caller, ("", 0))
        if time.time() >= renew_at:
            token, seconds = await self._request()
            self._issued[caller] = token, time.time() + RENEW_AT * seconds
        return token

    async def _request(self) -> tuple[str, float]:
        settings = self._settings
        assert settings.sasl_token_url and settings.sasl_username and settings.sasl_password
        login = (
            f"{quote_plus(settings.sasl_username)}:{quote_plus(settings.sasl_password.get_secret_value())}"
        )
        form = {"grant_type": "client_credentials"} | (
            {"scope": settings.sasl_scope} if settings.sasl_scope else {}
        )
        timeout = aiohttp.ClientTimeout(ISSUER_SECONDS)
        try:
            async with aiohttp.ClientSession(timeout=timeout, trust_env=True, raise_for_status=True) as http:
                headers = {"Authorization": f"Basic {b64encode(login.encode()).decode()}"}
                response = await http.post(settings.sasl_token_url, data=form, headers=headers)
                answer = await response.json(content_type=None)
            return answer["access_token"], float(answer.get("expires_in", 60))
        except (aiohttp.ClientError, TimeoutError, ValueError, KeyError, TypeError) as error:
            cause = (
                f"HTTP {error.status}"
                if isinstance(error, aiohttp.ClientResponseError)
                else type(error).__name__
            )
            raise NoToken(
                f"sasl_token_url gave no token ({cause}): check it, the client's id, secret and scope."
            ) from None
