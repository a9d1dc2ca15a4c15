"""aiokafka's network client, mended so that one broker that has stopped answering holds up nothing else.

A frozen broker keeps its sockets open. Stock aiokafka then waits a whole request timeout on each, opens no
other connection meanwhile, and may spend as long again asking that broker who has replaced it.
"""

import asyncio
import random
from asyncio.staggered import staggered_race
from collections import defaultdict
from collections.abc import Collection
from contextlib import closing, nullcontext, suppress
from functools import partial
from typing import Any

from aiokafka.client import AIOKafkaClient, ConnectionGroup
from aiokafka.cluster import ClusterMetadata
from aiokafka.conn import AIOKafkaConnection, CloseReason, create_conn
from aiokafka.errors import KafkaConnectionError, KafkaError, NodeNotReadyError
from aiokafka.protocol.metadata import MetadataRequest

CONNECT_SECONDS = 10
HEDGE_SECONDS = 1  # before another broker is asked for metadata too

_CONNECTION_OPTIONS = (
    "client_id",
    "request_timeout_ms",
    "security_protocol",
    "ssl_context",
    "sasl_mechanism",
    "sasl_plain_username",
    "sasl_plain_password",
    "sasl_oauth_token_provider",
)


class FailoverClient(AIOKafkaClient):
    _get_conn_lock = nullcontext()  # `_connecting` has a lock for each connection instead
    _connecting: dict[tuple[int, int], asyncio.Lock]
    _answer_seconds: float
    _shut: bool
    _sync_task: asyncio.Task[None] | None

    @classmethod
    def install(cls, owner: Any) -> "FailoverClient":
        """Convert a new consumer's, producer's or admin's client in place, since none takes one given."""
        client = getattr(owner, "client", None) or owner._client
        client.__class__ = cls
        client._connecting = defaultdict(asyncio.Lock)
        client._answer_seconds = client._request_timeout_ms / 1000
        client._request_timeout_ms = CONNECT_SECONDS * 1000
        client._shut = False
        return client

    async def bootstrap(self) -> None:
        """Hedged, since every new transactional producer would otherwise wait out a frozen address."""
        asks = [partial(self._ask_for_brokers, host, port) for host, port, _ in self.hosts]
        metadata, _, _ = await staggered_race(asks, HEDGE_SECONDS)
        if metadata is None:
            raise KafkaConnectionError(f"no answer from {self._bootstrap_servers}")
        self.cluster.update_metadata(metadata)
        if self._sync_task is None:
            self._sync_task = asyncio.create_task(self._md_synchronizer())

    async def _ask_for_brokers(self, host: str, port: int) -> Any:
        options = {name: getattr(self, f"_{name}") for name in _CONNECTION_OPTIONS}
        with closing(await create_conn(host, port, **options)) as connection:
            metadata = await connection.send(MetadataRequest([]))
        if not metadata.brokers:  # aiokafka misses the refusal of a token, and this follows it
            raise NodeNotReadyError(host)
        return metadata

    async def _get_conn(
        self, node_id: int, *, group: int = ConnectionGroup.DEFAULT, no_hint: bool = False
    ) -> AIOKafkaConnection | None:
        async with self._connecting[node_id, group]:
            if self._shut:
                raise KafkaError("the client is closed")  # not retriable, so every loop of retries ends
            connection = await super()._get_conn(node_id, group=group)
        if connection is not None:
            connection._request_timeout = self._answer_seconds
        return connection

    async def _metadata_update(self, cluster: ClusterMetadata, topics: Collection[str] | None) -> bool:
        # A topic that the broker made on being asked would have one partition and none of our settings.
        request = MetadataRequest(None if topics is None else list(topics), allow_auto_topic_creation=False)
        nodes = [broker.nodeId for broker in self.cluster.brokers()]
        random.shuffle(nodes)
        asks = [partial(self._ask_for_metadata, node, request) for node in nodes]
        metadata, _, _ = await staggered_race(asks, HEDGE_SECONDS)
        if metadata is None:
            return False
        cluster.update_metadata(metadata)
        # A cluster stops listing a broker as it elects new leaders. Requests to it must fail, to be retried.
        self._cut_connections(but_to={broker.nodeId for broker in cluster.brokers()})
        return True

    async def _ask_for_metadata(self, node: int, request: MetadataRequest) -> Any:
        async with asyncio.timeout(CONNECT_SECONDS):
            metadata = await self.send(node, request)
        if not metadata.brokers:
            raise NodeNotReadyError(node)
        return metadata

    def _cut_connections(self, but_to: Collection[int] = ()) -> None:
        for (node, _), connection in self._conns.items():
            if node not in but_to and connection._writer is not None:
                connection._writer.transport.abort()  # an orderly close would wait to send what is buffered
                connection.close(reason=CloseReason.SHUTDOWN)

    async def close(self) -> None:
        self._shut = True
        self._cut_connections()
        await super().close()
        if self._md_update_fut is not None:
            with suppress(asyncio.InvalidStateError):
                self._md_update_fut.set_result(False)  # nothing else would wake those who wait for it
