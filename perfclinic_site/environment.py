"""Reads the PERFCLINIC_* variables. No message repeats a value, which may hold a password."""

import json
import os
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured


def text(name: str, default: str = "") -> str:
    return os.environ.get(f"PERFCLINIC_{name}", "").strip() or default


def choice(name: str, *options: str) -> str:
    """The first option is the default."""
    if (chosen := text(name, options[0]).lower()) not in options:
        raise ImproperlyConfigured(f"PERFCLINIC_{name} must be {' or '.join(options)}.")
    return chosen


def _address(name: str, schemes: tuple[str, ...], kind: str, example: str) -> SplitResult | None:
    if not (url := text(name)):
        return None
    try:
        parts = urlsplit(url)
        if parts.scheme in schemes and parts.hostname and parts.port != 0:
            return parts
    except ValueError:
        pass
    raise ImproperlyConfigured(f"PERFCLINIC_{name} is not {kind} address. Write it like {example}.")


def site_url() -> str:
    parts = _address("URL", ("https", "http"), "a web", "https://perfclinic.example.org")
    if parts and parts.path.strip("/"):
        raise ImproperlyConfigured("PERFCLINIC_URL has a path. Give Perfclinic a host name of its own.")
    return f"{parts.scheme}://{parts.netloc.lower()}" if parts else "http://127.0.0.1:8000"


def redis_url() -> str:
    """Only its form is checked: Redis may come up later."""
    _address("REDIS_URL", ("redis", "rediss"), "a Redis", "redis://localhost:6379/0")
    return text("REDIS_URL")


def database(sqlite_file: Path) -> dict[str, Any]:
    if not (url := text("DATABASE_URL")):
        # Without all three, concurrent writers fail with "database is locked".
        options = {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": "PRAGMA journal_mode=WAL"}
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": sqlite_file, "OPTIONS": options}
    try:
        parsed: dict[str, Any] = dict(dj_database_url.parse(url, conn_max_age=60, conn_health_checks=True))
    except ValueError:
        parsed = {}
    if parsed.get("ENGINE") != "django.db.backends.postgresql" or not parsed["NAME"]:
        raise ImproperlyConfigured(
            "PERFCLINIC_DATABASE_URL is not a PostgreSQL address. "
            "Write it like postgresql://USER:PASSWORD@HOST/NAME."
        )
    return parsed | {"OPTIONS": {"connect_timeout": 5, **parsed.get("OPTIONS", {})}}


def storage() -> dict[str, Any]:
    """An entry of Django's STORAGES setting."""
    try:
        chosen = json.loads(text("STORAGE", '{"BACKEND": "django.core.files.storage.FileSystemStorage"}'))
    except ValueError:
        chosen = None
    if not (isinstance(chosen, dict) and isinstance(chosen.get("BACKEND"), str)):
        raise ImproperlyConfigured('PERFCLINIC_STORAGE must be JSON like {"BACKEND": "…", "OPTIONS": {…}}.')
    return chosen


SMTP_PORTS = {"smtp": 25, "smtp+tls": 587, "smtps": 465}


def smtp() -> dict[str, Any] | None:
    parts = _address("EMAIL_URL", tuple(SMTP_PORTS), "an SMTP", "smtp+tls://USER:PASSWORD@HOST:587")
    return parts and {
        "host": parts.hostname,
        "port": parts.port or SMTP_PORTS[parts.scheme],
        "user": unquote(parts.username or ""),
        "password": unquote(parts.password or ""),
        "scheme": parts.scheme,
    }
