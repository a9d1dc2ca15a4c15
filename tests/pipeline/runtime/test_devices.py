import pytest
import torch
from structlog.testing import capture_logs

from pipeline.errors import DecloakError
from pipeline.runtime import devices


@pytest.fixture
def unusable_card(monkeypatch):
    """A card is listed, and this torch really cannot run a kernel on it."""
    if torch.cuda.is_available():
        pytest.skip("the card here works")
    monkeypatch.setattr(devices, "_has_driver", lambda: True)
    monkeypatch.setattr(devices, "_cards", lambda: 1)
    devices.device_name.cache_clear()
    yield
    devices.device_name.cache_clear()


def test_auto_falls_back_to_the_cpu_on_a_card_that_torch_cannot_use(unusable_card):
    with capture_logs() as logged:
        assert devices.pick_device("auto").type == "cpu"
    assert "cannot use the GPU" in logged[0]["event"]


def test_such_a_card_is_refused_when_it_is_named(unusable_card):
    with pytest.raises(DecloakError, match="cannot use 'cuda'"):
        devices.device_name("cuda")
