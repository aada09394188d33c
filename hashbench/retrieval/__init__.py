"""A trained model kept with its database, and queries against it."""
