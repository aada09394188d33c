from hashbench.datasets.formats.variables import gather  # noqa
