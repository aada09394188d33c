"""What a run stores, and how it is read and merged. Nothing here trains or draws."""
