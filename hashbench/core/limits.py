"""Sizes past which input is refused. All are well above real use; docs/limits.md lists them."""

MAX_BITS = 4096
MAX_CLASSES = 100_000
MAX_CONFIG_BYTES = 64 * 2**10
MAX_CONFIG_DEPTH = 20
MAX_CONFIG_VALUES = 50_000  # after YAML aliases are expanded
MAX_TRIALS = 100_000
MAX_DECLARED_BYTES = 64 * 2**30  # what one file declares, or unpacks to
MAX_EXPANSION = 500  # unpacked size over stored size, for data past ALWAYS_UNPACKED_BYTES
ALWAYS_UNPACKED_BYTES = 256 * 2**20
MAX_NESTING = 16  # cells, structs and groups within one another
MAX_LINE_CHARACTERS = 2**24
MAX_COLUMNS = 300_000  # in a text table
MAX_DOWNLOAD_BYTES = 2**30
MAX_POSTERIOR_CLASSES = 4096  # for prh and classifier, whose work grows with its square
MAX_DATABASE_ITEMS = 2**31 - 1  # scored in one call
MAX_SHEET_PHOTOS = 200
MAX_GIST_SIDE = 1024  # pixels. Its 32 filters grow with the square of it
MAX_GRAM_SIZE = 25_000  # dimensions for a ridge regression; for principal axes, the fewer of those and items
