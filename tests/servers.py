"""Throw-away PostgreSQL and Redis servers, which the benchmarks use too."""

import os

from benchmarks.servers import eventually, free_port, new_database, postgresql, program, redis_server

__all__ = [
    "ON_POSTGRESQL",
    "eventually",
    "free_port",
    "new_database",
    "postgresql",
    "program",
    "redis_server",
]

ON_POSTGRESQL = os.environ.get("TEST_DATABASE") == "postgresql"
