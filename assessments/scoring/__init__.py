"""From an assessment's rows to its result, and the recording of every change."""
