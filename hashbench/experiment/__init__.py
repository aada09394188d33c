"""From a config to stored results: plan, train, cache and score."""
