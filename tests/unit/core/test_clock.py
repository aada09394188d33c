import importlib
import sys
import time

import pytest

from hashbench.core.clock import leave_out_imports, work_seconds


@pytest.fixture
def spend(monkeypatch):
    """Replaces the processor's clock with one that the test moves."""
    now = [0.0]
    monkeypatch.setattr("hashbench.core.clock._processor_seconds", lambda: now[0])
    monkeypatch.setattr(time, "spend", lambda seconds: now.append(now.pop() + seconds), raising=False)
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    leave_out_imports()
    return time.spend


@pytest.mark.parametrize("load", [__import__, importlib.import_module])
def test_an_import_is_not_work(spend, tmp_path, monkeypatch, load):
    name = f"slow_{load.__name__}"
    (tmp_path / f"{name}.py").write_text(f"import time\ntime.spend(50)\nimport inner_{name}")
    (tmp_path / f"inner_{name}.py").write_text("import time\ntime.spend(20)")
    monkeypatch.syspath_prepend(tmp_path)
    start = work_seconds()
    spend(1)
    load(name)
    spend(2)
    assert work_seconds() - start == pytest.approx(3)


def test_compiling_is_not_work(spend):
    start = work_seconds()
    from numba import njit
    from numba.extending import overload

    def one(): ...

    @overload(one)
    def compile_slowly():
        spend(50)
        return lambda: 1

    spend(njit(lambda: one())())
    assert work_seconds() - start == pytest.approx(1)
