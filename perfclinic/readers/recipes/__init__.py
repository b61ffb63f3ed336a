"""Logs of programs that no reader knows, read by the patterns that an assessor gives."""
