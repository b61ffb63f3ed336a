"""Tools that time whole runs."""
