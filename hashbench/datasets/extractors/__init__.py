"""From photos and texts to features, and the same path for a new photo or sentence."""
