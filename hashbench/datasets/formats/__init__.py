"""From other people's files to a Dataset."""
