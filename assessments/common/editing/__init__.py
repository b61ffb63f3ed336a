"""What keeps two editors, and two clicks, from undoing or repeating each other."""
