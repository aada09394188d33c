"""Each GPU has one trial at a time. PyTorch's view of the GPUs is mocked, and the locks are real."""

import threading
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from hashbench.core.progress import listening_to_steps
from hashbench.methods.neural import devices

torch = pytest.importorskip("torch")


@pytest.fixture(autouse=True)
def two_gpus(monkeypatch):
    cuda = SimpleNamespace(
        device_count=lambda: 2,
        get_device_properties=lambda number: SimpleNamespace(uuid=f"gpu{number}"),
        device=nullcontext,
        empty_cache=lambda: None,
    )
    mock = SimpleNamespace(cuda=cuda, device=torch.device, ones=lambda *_, device: torch.ones(1))
    monkeypatch.setattr(devices, "torch", mock)
    monkeypatch.setattr(devices, "_POLL_SECONDS", 0.01)


class Trial(threading.Thread):
    """Claims a device, and holds it until it is ended."""

    def __init__(self, wanted="auto"):
        super().__init__(daemon=True)
        self.wanted, self.device, self.news = wanted, None, ""
        self.settled, self.ended = threading.Event(), threading.Event()
        self.start()
        assert self.settled.wait(30)

    def run(self):
        with listening_to_steps(self.hear), devices.claimed_device(self.wanted) as device:
            self.device = str(device)
            self.settled.set()
            self.ended.wait(30)

    def hear(self, step):
        self.news = str(step)
        self.settled.set()

    def end(self):
        self.ended.set()
        self.join()


@pytest.mark.parametrize("wanted", ["auto", "cuda", "cuda:1"])
def test_a_third_trial_waits_for_the_first_gpu_that_is_free(wanted):
    first, second, third, on_processor = Trial(), Trial(), Trial(wanted), Trial("cpu")
    assert [each.device for each in (first, second, third, on_processor)] == ["cuda:0", "cuda:1", None, "cpu"]
    assert third.news == "waiting for a GPU"
    for trial in (second, third, first, on_processor):
        trial.end()
    assert third.device == "cuda:1"


def test_the_fits_of_one_trial_share_its_gpu():
    with devices.claimed_device("auto") as outer:
        with devices.claimed_device("auto") as inner:
            assert inner == outer
        (other := Trial()).end()
    assert other.device == "cuda:1"
