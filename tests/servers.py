"""Throw-away PostgreSQL and Redis servers, which only these tests can reach."""

import atexit
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from urllib.parse import quote
from uuid import uuid4

import psycopg
import pytest
import redis

ON_POSTGRESQL = os.environ.get("TEST_DATABASE") == "postgresql"


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.1)
    return value


def program(name, *also_in):
    if found := shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, also_in)])):
        return Path(found)
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def redis_server(port, folder):
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    client = redis.Redis("127.0.0.1", port)

    def answers():
        assert process.poll() is None
        with suppress(redis.ConnectionError):
            return client.ping()

    try:
        eventually(answers)
        yield process, client
    finally:
        client.close()
        process.kill()
        process.wait()


@cache
def postgresql():
    """The folder that holds the server's socket. The server ends with this process."""
    # Debian keeps the server's programs off the PATH.
    programs = program("initdb", *Path("/usr/lib/postgresql").glob("*/bin")).resolve().parent
    folder = Path(tempfile.mkdtemp(prefix="perfclinic-postgresql-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    options = {"cwd": folder, "stdout": subprocess.DEVNULL}
    if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
        shutil.chown(folder, "nobody")
        options["user"] = "nobody"
    create = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync"]
    subprocess.run([programs / "initdb", *create, "data"], check=True, **options)
    start = ["-D", "data", "-k", folder, "--listen_addresses=", "--fsync=off", "--logging_collector=on"]
    server = subprocess.Popen([programs / "postgres", *start], stderr=subprocess.DEVNULL, **options)
    atexit.register(lambda: (server.send_signal(signal.SIGQUIT), server.wait()))

    def answers():
        assert server.poll() is None
        with suppress(psycopg.OperationalError), psycopg.connect(host=str(folder), user="postgres"):
            return True

    eventually(answers)
    return folder


def new_database():
    """The URL of an empty PostgreSQL database."""
    name, folder = f"site_{uuid4().hex}", str(postgresql())
    with psycopg.connect(host=folder, user="postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"postgresql://postgres@{quote(folder, safe='')}/{name}"
