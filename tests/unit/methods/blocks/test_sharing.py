import numpy as np
import pytest

from hashbench.methods.blocks import sharing
from hashbench.methods.blocks.sharing import SharedWork, shared


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(sharing, "work_seconds", lambda: now[0])
    return now


def test_every_call_is_charged_what_a_lone_one_costs(clock, monkeypatch):
    def costing(seconds, function):
        def timed(*arguments):
            clock[0] += seconds
            return function(*arguments)

        return timed

    monkeypatch.setattr(sharing, "deepcopy", costing(100, sharing.deepcopy))

    @shared
    def inner():
        clock[0] += 3

    @shared
    def outer(variant):
        clock[0] += 1
        inner()

    work = SharedWork()
    with work.active():
        for variant in 0, 1, 0:
            start = clock[0] + work.seconds_saved
            outer(variant)
            assert clock[0] + work.seconds_saved - start == 4
    assert clock[0] % 100 == 5  # the work was done only once


@pytest.mark.parametrize(("size", "kept"), [(1, 30), (10_000, sharing.KEPT_RESULTS)])
def test_more_results_are_kept_while_they_are_small(monkeypatch, size, kept):
    monkeypatch.setattr(sharing, "KEPT_BYTES", 50_000)
    work, filled = SharedWork(), shared(lambda value: np.full(size, value))
    with work.active():
        for value in range(30):
            filled(value)[:] = -1
        assert filled(29)[0] == 29
    assert len(work.results) == kept
