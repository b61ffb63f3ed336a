"""GPU performance."""
