"""Machine files, and machines as tools describe them."""
