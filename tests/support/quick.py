"""Settings under which a test that runs every built-in method stays quick."""

import pytest

from hashbench.methods.registry import find_method


def quick_params(name, epochs=3):
    """Few epochs for a network. The test is skipped if the method needs a package that is not installed."""
    method = find_method(name)
    for package in method.required_packages:
        pytest.importorskip(package)
    return {"epochs": epochs} if "epochs" in method.parameter_fields() else {}
