"""The machine that a time was measured on."""

import platform
import re
from functools import cache
from pathlib import Path


@cache
def processor_name() -> str:
    """Return the processor's model. On Linux, `platform` knows only its architecture."""
    listing = Path("/proc/cpuinfo")
    model = (
        re.search(r"^model name\s*: (.+)", listing.read_text(), re.MULTILINE) if listing.exists() else None
    )
    return model[1].strip() if model else platform.processor() or platform.machine()
