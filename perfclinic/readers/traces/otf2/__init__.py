"""From an OTF2 archive to its summary, in one pass over the events."""
