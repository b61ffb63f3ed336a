"""Throw-away PostgreSQL and Redis servers, for the benchmarks and the tests."""

import atexit
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote
from uuid import uuid4

import psycopg
import redis

T = TypeVar("T")


class NotInstalledError(Exception):
    pass


def eventually(condition: Callable[[], T | None], seconds: float = 90) -> T:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.1)
    return value


def program(name: str, *also_in: Path) -> Path:
    if found := shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, also_in)])):
        return Path(found)
    raise NotInstalledError(f"{name} is not installed")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def redis_server(
    port: int, folder: Path, *options: str
) -> Iterator[tuple[subprocess.Popen[bytes], redis.Redis]]:
    command = [str(program("redis-server")), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    process = subprocess.Popen([*command, *options], cwd=folder, stdout=subprocess.DEVNULL)
    client = redis.Redis("127.0.0.1", port)

    def answers() -> bool:
        assert process.poll() is None
        with suppress(redis.ConnectionError):
            return bool(client.ping())
        return False

    try:
        eventually(answers)
        yield process, client
    finally:
        client.close()
        process.kill()
        process.wait()


@cache
def postgresql() -> Path:
    """The folder that holds the server's socket. The server ends with this process."""
    # Debian keeps the server's programs off the PATH.
    programs = program("initdb", *Path("/usr/lib/postgresql").glob("*/bin")).resolve().parent
    folder = Path(tempfile.mkdtemp(prefix="perfclinic-postgresql-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    options: dict[str, Any] = {"cwd": folder, "stdout": subprocess.DEVNULL}
    if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
        shutil.chown(folder, "nobody")
        options["user"] = "nobody"
    create = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync"]
    subprocess.run([programs / "initdb", *create, "data"], check=True, **options)
    start = ["-D", "data", "-k", str(folder), "--listen_addresses=", "--fsync=off", "--logging_collector=on"]
    server = subprocess.Popen([programs / "postgres", *start], stderr=subprocess.DEVNULL, **options)
    atexit.register(server.wait)
    atexit.register(server.send_signal, signal.SIGQUIT)  # The last to be registered runs first.

    def answers() -> bool:
        assert server.poll() is None
        with suppress(psycopg.OperationalError), psycopg.connect(host=str(folder), user="postgres"):
            return True
        return False

    eventually(answers)
    return folder


def new_database() -> str:
    """The URL of an empty PostgreSQL database."""
    name, folder = f"site_{uuid4().hex}", str(postgresql())
    with psycopg.connect(host=folder, user="postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"postgresql://postgres@{quote(folder, safe='')}/{name}"
