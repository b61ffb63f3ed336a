"""GPU profilers and monitors."""
