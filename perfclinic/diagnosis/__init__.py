"""From facts through the decision graphs to ranked findings."""
