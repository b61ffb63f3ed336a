"""What the two scaling rubrics share."""
