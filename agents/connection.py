"""Opening an aiokafka client with the settings' security, and saying why when that fails."""

import asyncio
import logging
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from typing import Any

from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.conn import collect_hosts, create_conn
from aiokafka.errors import KafkaError, SaslAuthenticationFailed
from aiokafka.helpers import create_ssl_context
from aiokafka.protocol.metadata import MetadataRequest

from agents.client import CONNECT_SECONDS, FailoverClient
from agents.oauth import NoToken, TokenProvider
from agents.settings import StreamSettings
from pipeline.errors import DecloakError

CLOSE_SECONDS = 5
METADATA_SECONDS = 5  # how soon a new leader, a new partition or a deleted topic is noticed
IDLE_SECONDS = 180  # Event Hubs drops a connection after 240, and tells nobody

# aiokafka logs every retry as an error, and whole records at debug level.
logging.getLogger("aiokafka").setLevel(logging.CRITICAL)


def _tls_context(settings: StreamSettings) -> ssl.SSLContext | None:
    if not (settings.tls or settings.tls_ca or settings.tls_cert or settings.tls_key):
        return None
    password = settings.tls_key_password
    try:
        return create_ssl_context(
            cafile=settings.tls_ca,
            certfile=settings.tls_cert,
            keyfile=settings.tls_key,
            password=password.get_secret_value() if password else "",  # None would prompt on the terminal
        )
    except (OSError, TypeError) as error:
        raise DecloakError(
            f"Cannot load the TLS files ({error}): check tls_ca, tls_cert, tls_key and tls_key_password."
        ) from None


def security_options(settings: StreamSettings) -> dict[str, Any]:
    context = _tls_context(settings)
    transport = "SSL" if context else "PLAINTEXT"
    if settings.sasl_mechanism == "OAUTHBEARER":
        return {
            "security_protocol": f"SASL_{transport}",
            "ssl_context": context,
            "sasl_mechanism": "OAUTHBEARER",
            "sasl_oauth_token_provider": TokenProvider(settings),
        }
    if settings.sasl_token_url or settings.sasl_token_file:
        raise DecloakError("sasl_token_url and sasl_token_file need --sasl-mechanism OAUTHBEARER.")
    if settings.sasl_username is None and settings.sasl_password is None:
        return {"security_protocol": transport, "ssl_context": context}
    if settings.sasl_username is None or settings.sasl_password is None:
        raise DecloakError("SASL needs both DECLOAK_SASL_USERNAME and DECLOAK_SASL_PASSWORD.")
    return {
        "security_protocol": f"SASL_{transport}",
        "ssl_context": context,
        "sasl_mechanism": settings.sasl_mechanism,
        "sasl_plain_username": settings.sasl_username,
        "sasl_plain_password": settings.sasl_password.get_secret_value(),
    }


def client_options(settings: StreamSettings) -> dict[str, Any]:
    try:
        valid = all(host and 0 < port < 65536 for host, port, _ in collect_hosts(settings.broker))
    except ValueError:
        valid = False
    if not valid or "/" in settings.broker:
        raise DecloakError("The broker's address must be HOST:PORT, or several separated by commas.")
    return {
        "bootstrap_servers": settings.broker,
        "client_id": "decloak",
        "metadata_max_age_ms": METADATA_SECONDS * 1000,
        "connections_max_idle_ms": IDLE_SECONDS * 1000,
        **security_options(settings),
    }


async def _why_unreachable(settings: StreamSettings) -> str:
    """aiokafka's bootstrap gives one error for every cause, so ask again over a single connection."""
    host, port, _ = collect_hosts(settings.broker, randomize=False)[0]
    kafka = f"Kafka at {settings.broker}"
    try:
        with closing(
            await create_conn(host, port, request_timeout_ms=2000, **security_options(settings))
        ) as one:
            if not (await one.send(MetadataRequest([]))).brokers:
                raise SaslAuthenticationFailed
    except NoToken as error:
        return error.args[0]
    except ssl.SSLError as error:
        return f"TLS to {kafka} failed ({error.reason}): check tls_ca, tls_cert and the broker's host name."
    except (KafkaError, ConnectionResetError) as error:
        return f"{kafka} refused the connection ({type(error).__name__}): check the TLS and SASL settings."
    except OSError:
        pass
    return f"{kafka} does not answer: start one with `decloak broker`, or name yours with --broker HOST:PORT."


@asynccontextmanager
async def connected(kind: type, settings: StreamSettings, **options: Any) -> AsyncIterator[Any]:
    """A started consumer, producer or admin client. Kafka's errors leave it as DecloakError."""
    client = kind(**client_options(settings), **options)
    network = FailoverClient.install(client)
    try:
        try:
            async with asyncio.timeout(CONNECT_SECONDS * len(network.hosts)):
                await client.start()
        except (KafkaError, OSError):
            raise DecloakError(await _why_unreachable(settings)) from None
        yield client
    except KafkaError as error:
        raise DecloakError(f"Kafka at {settings.broker} failed a request: {error}") from None
    finally:
        with suppress(TimeoutError):
            async with asyncio.timeout(CLOSE_SECONDS):
                await (client.close() if isinstance(client, AIOKafkaAdminClient) else client.stop())
        await network.close()
