"""From photos and texts to bags of words, and the same path for a new photo or sentence."""
