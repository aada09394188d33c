"""This project's own methods, which share one regression: PRH, TDH and CDH."""

METHODS = {
    "classifier": "prh:Classifier",
    "prh": "prh:PRH",
    "posterior": "prh:Posterior",
    "tdh": "tdh:TDH",
    "cdh": "cdh:CDH",
}


def __getattr__(name: str) -> type:
    """`hashbench.methods.prh.PRH` is loaded on first use, so that listing the methods does not load numba."""
    if name != "PRH":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from hashbench.methods.prh.prh import PRH

    return PRH
