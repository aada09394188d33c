import resource

from hashbench.core import memory


def test_the_tightest_cap_counts(tmp_path, monkeypatch):
    (tmp_path / "job/step").mkdir(parents=True)
    (tmp_path / "cgroup").write_text("0::/job/step\n")
    (tmp_path / "job/step/memory.max").write_text("max\n")
    (tmp_path / "job/memory.max").write_text("5000000\n")
    (tmp_path / "statm").write_text("300 100 0 0 0 200 0\n")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "_PROCESS", tmp_path)
    assert memory.memory_limit() == 5_000_000
    assert memory.memory_left() == 5_000_000 - 100 * resource.getpagesize()
    monkeypatch.setattr(resource, "getrlimit", lambda kind: (4_000_000, -1))
    assert memory.memory_limit() == 4_000_000
    assert memory.memory_left() == max(0, 4_000_000 - 300 * resource.getpagesize())
