"""The table model, and the tables that a report holds."""
