"""A whole site in one archive, whatever its database and storage."""
