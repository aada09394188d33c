"""A benchmark harness for learning to hash. docs/python.md shows these names in use."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hashbench.api import make_hasher as make_hasher
    from hashbench.api import run as run
    from hashbench.core.errors import InputError as InputError
    from hashbench.core.errors import Unsupported as Unsupported
    from hashbench.core.progress import report_step as report_step
    from hashbench.datasets import Dataset as Dataset
    from hashbench.datasets import load_dataset as load_dataset
    from hashbench.datasets.adding import extract_dataset as extract_dataset
    from hashbench.datasets.adding import import_dataset as import_dataset
    from hashbench.methods.base import Hasher as Hasher
    from hashbench.methods.base import OnlineHasher as OnlineHasher
    from hashbench.methods.contract import check_hasher as check_hasher
    from hashbench.methods.neural.base import NeuralHasher as NeuralHasher
    from hashbench.metrics import evaluate as evaluate
    from hashbench.metrics.audit import audit as audit
    from hashbench.report.comparison import compare_results as compare_results
    from hashbench.report.document import load_report as load_report
    from hashbench.retrieval.index import Index as Index
    from hashbench.retrieval.index import build_index as build_index
    from hashbench.retrieval.store import load_index as load_index
    from hashbench.retrieval.store import load_model as load_model
    from hashbench.retrieval.store import save_index as save_index
    from hashbench.retrieval.store import save_model as save_model

# Each is imported when first used, so that the command line starts without NumPy.
_NAMES = {
    "api": ["make_hasher", "run"],
    "core.errors": ["InputError", "Unsupported"],
    "core.progress": ["report_step"],
    "datasets": ["Dataset", "load_dataset"],
    "datasets.adding": ["extract_dataset", "import_dataset"],
    "methods.base": ["Hasher", "OnlineHasher"],
    "methods.contract": ["check_hasher"],
    "methods.neural.base": ["NeuralHasher"],
    "metrics": ["evaluate"],
    "metrics.audit": ["audit"],
    "report.comparison": ["compare_results"],
    "report.document": ["load_report"],
    "retrieval.index": ["Index", "build_index"],
    "retrieval.store": ["load_index", "load_model", "save_index", "save_model"],
}


def __getattr__(name: str) -> object:
    for module, names in _NAMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(name for names in _NAMES.values() for name in names)
