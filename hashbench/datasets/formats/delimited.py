from hashbench.datasets.formats.tables import open_text, read_records  # noqa
