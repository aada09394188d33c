"""Rows that give a table its scale."""

METHODS = {
    "random": "random:Random",
}
