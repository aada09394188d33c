"""Sizes past which input is refused. All are well above real use; docs/limits.md lists them."""

MAX_BITS = 4096
MAX_CLASSES = 100_000
MAX_CONFIG_BYTES = 256 * 2**10
MAX_CONFIG_VALUES = 50_000  # after YAML aliases are expanded
MAX_TRIALS = 100_000
MAX_DECLARED_BYTES = 64 * 2**30  # what one file declares, or unpacks to
