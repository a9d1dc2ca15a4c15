import pytest

from agents.broker.container import reached_at


@pytest.mark.parametrize(
    ("engine", "host", "interface"),
    [("localhost", "127.0.0.1", "127.0.0.1"), ("docker", "docker", "0.0.0.0")],
)
def test_the_port_is_on_loopback_only_where_the_engine_is_local(engine, host, interface):
    assert reached_at(engine) == (host, interface)
