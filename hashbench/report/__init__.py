"""Tables, figures, statistics and verdicts, all derived from stored results."""
