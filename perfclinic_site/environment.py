"""Reads the PERFCLINIC_* variables. No message repeats a value, which may hold a password."""

import json
import os
import re
from difflib import get_close_matches
from importlib.util import find_spec
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, parse_qsl, unquote, urlencode, urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured
from django.http.request import split_domain_port

from perfclinic_site import data_folder, mounts

NAMES = (
    *("JOB_MEMORY_MB", "JOB_MINUTES"),
    *("ALLOWED_HOSTS", "DATA", "DATABASE_URL", "DEBUG", "EMAIL_FROM", "EMAIL_URL", "OIDC_CLIENT_ID"),
    *("OIDC_CLIENT_SECRET", "OIDC_ISSUER", "OIDC_NAME", "REDIS_URL", "SECRET_KEY", "SIGN_UP", "STORAGE"),
    *("TRUSTED_PROXY", "URL"),
    *("ASSESSOR_QUOTA_GB", "OWNER_QUOTA_GB"),
)
# What other programs call them.
GUESSES = {"BROKER_URL": "REDIS_URL", "DATA_DIR": "DATA", "DB_URL": "DATABASE_URL", "SMTP_URL": "EMAIL_URL"}
SMTP_PORTS = {"smtp": 25, "smtp+tls": 587, "smtps": 465}
# Without these, a process waits a quarter of an hour for a database host that has vanished.
PATIENCE = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}


def text(name: str, default: str = "") -> str:
    return os.environ.get(f"PERFCLINIC_{name}", "").strip() or default


def choice(name: str, *options: str, default: str = "") -> str:
    """Unless another is named, the first option is the default."""
    if (chosen := text(name, default or options[0]).lower()) not in options:
        raise ImproperlyConfigured(f"PERFCLINIC_{name} must be {' or '.join(options)}.")
    return chosen


def gigabytes(name: str, default: int) -> int:
    """In bytes."""
    if not re.fullmatch(r"\d{1,9}(\.\d+)?", given := text(name, str(default))):
        raise ImproperlyConfigured(f"PERFCLINIC_{name} must be a number of gigabytes, such as {default}.")
    return round(float(given) * 10**9)


def whole_number(name: str, default: int, least: int) -> int:
    if not re.fullmatch(r"[0-9]{1,7}", given := text(name, str(default))) or int(given) < least:
        raise ImproperlyConfigured(f"PERFCLINIC_{name} must be a whole number, {least} or more.")
    return int(given)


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


def misspelt() -> dict[str, str]:
    """Variables that are nearly ours, with what was meant. Kubernetes sets others."""
    meanings = {name: name for name in NAMES} | GUESSES
    given = [name.removeprefix("PERFCLINIC_") for name in os.environ if name.startswith("PERFCLINIC_")]
    return {
        f"PERFCLINIC_{name}": f"PERFCLINIC_{meanings[close[0]]}"
        for name in given
        if name not in NAMES and (close := get_close_matches(name, meanings, cutoff=0.8))
    }


def allowed_hosts() -> list[str]:
    hosts = text("ALLOWED_HOSTS").lower().replace(",", " ").split()
    if not all(host == "*" or split_domain_port(host) == (host, "") for host in hosts):
        raise ImproperlyConfigured(
            "PERFCLINIC_ALLOWED_HOSTS must be host names without a scheme or port, separated by commas."
        )
    return hosts


def sender(host: str) -> str:
    given = text("EMAIL_FROM", f"Perfclinic <perfclinic@{host}>")
    if not re.fullmatch(r"[^\s@<>]+@[^\s@<>]+|[^\r\n<>]*<[^\s@<>]+@[^\s@<>]+>", given):
        raise ImproperlyConfigured(
            "PERFCLINIC_EMAIL_FROM is not an e-mail address. Write it like Perfclinic <help@example.org>."
        )
    return given


def site_url() -> str:
    """As a browser writes it in an Origin header: in lower case, and without the usual port."""
    example = "https://perfclinic.example.org"
    if not (parts := _address("URL", ("https", "http"), "a web", example)):
        return "http://127.0.0.1:8000"
    if parts.path.strip("/") or parts.query or parts.fragment or not split_domain_port(parts.netloc)[0]:
        raise ImproperlyConfigured(f"PERFCLINIC_URL must name a host of its own and no more, like {example}.")
    usual_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(usual_port)}"


def trusted_proxy() -> str:
    """Waitress compares it with the peer's address as text, so a name or a range would never match."""
    if (proxy := text("TRUSTED_PROXY")) in ("", "*"):
        return proxy
    try:
        return str(ip_address(proxy))
    except ValueError:
        raise ImproperlyConfigured("PERFCLINIC_TRUSTED_PROXY must be one IP address, or *.") from None


def secret_key(folder: Path) -> str:
    """Processes that share the data folder for its files share its key too. Others must be given one."""
    if key := text("SECRET_KEY"):
        return key
    if text("DATABASE_URL") and text("STORAGE"):
        raise ImproperlyConfigured(
            "Set PERFCLINIC_SECRET_KEY, to the same value for every process of the site. "
            "`openssl rand -hex 32` makes one."
        )
    return data_folder.secret_key(data_folder.prepare(folder))


def redis_url() -> str:
    """Only its form is checked: Redis may come up later."""
    parts = _address("REDIS_URL", ("redis", "rediss"), "a Redis", "redis://localhost:6379/0")
    if parts and not re.fullmatch(r"/?\d*", parts.path):
        raise ImproperlyConfigured("PERFCLINIC_REDIS_URL must end with a database's number, such as /0.")
    return _checking_certificates(parts) if parts and parts.scheme == "rediss" else text("REDIS_URL")


def _checking_certificates(address: SplitResult) -> str:
    """Celery checks none unless the address says so, nor if it misspells that."""
    options = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"} | dict(parse_qsl(address.query))
    if options["ssl_cert_reqs"] not in ("required", "CERT_REQUIRED", "none", "CERT_NONE"):
        raise ImproperlyConfigured(
            "PERFCLINIC_REDIS_URL must have ssl_cert_reqs=required or none, or neither."
        )
    return address._replace(query=urlencode(options)).geturl()


def database(folder: Path) -> dict[str, Any]:
    if url := text("DATABASE_URL"):
        return _postgresql(url)
    journal = f"PRAGMA journal_mode={_journal_mode(folder)}"
    # Without the first two, concurrent writers fail with "database is locked".
    options = {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": journal}
    return {"ENGINE": "django.db.backends.sqlite3", "NAME": data_folder.database(folder), "OPTIONS": options}


def _journal_mode(folder: Path) -> str:
    """A write-ahead log lets pages read during a write, but needs memory that all its users share."""
    mount = mounts.mount_of(data_folder.prepare(folder) / data_folder.DATABASE)
    if not mount.locks_hold:
        raise ImproperlyConfigured(
            f"The data folder {folder} is on {mount.kind}, without locks that hold between machines, so "
            "SQLite could damage its database there. Name a folder on a local disk with --data, and move any "
            "files of the site to it. Or set PERFCLINIC_DATABASE_URL to use PostgreSQL."
        )
    return "DELETE" if mount.is_shared else "WAL"


def _postgresql(url: str) -> dict[str, Any]:
    try:
        parsed: dict[str, Any] = dict(dj_database_url.parse(url, conn_max_age=60, conn_health_checks=True))
    except ValueError:
        parsed = {}
    # An @ in the name means that a / in the password cut the address short.
    if parsed.get("ENGINE") != "django.db.backends.postgresql" or not parsed["NAME"] or "@" in parsed["NAME"]:
        raise ImproperlyConfigured(
            "PERFCLINIC_DATABASE_URL is not a PostgreSQL address. Write it like "
            "postgresql://USER:PASSWORD@HOST/NAME, with any punctuation in the password percent-encoded."
        )
    if not find_spec("psycopg"):
        raise ImproperlyConfigured(
            "PERFCLINIC_DATABASE_URL needs psycopg. Install Perfclinic with its extra: "
            "`pip install '.[postgresql]'` in a checkout."
        )
    return parsed | {"OPTIONS": PATIENCE | parsed.get("OPTIONS", {})}


def storage() -> dict[str, Any]:
    """An entry of Django's STORAGES setting."""
    try:
        chosen = json.loads(text("STORAGE", '{"BACKEND": "django.core.files.storage.FileSystemStorage"}'))
    except ValueError:
        chosen = None
    match chosen:
        # A misspelt OPTIONS would be ignored, and the files would go elsewhere.
        case {"BACKEND": str(), **rest} if rest.keys() <= {"OPTIONS"} and isinstance(
            rest.get("OPTIONS", {}), dict
        ):
            return dict(chosen)
    raise ImproperlyConfigured('PERFCLINIC_STORAGE must be JSON like {"BACKEND": "…", "OPTIONS": {…}}.')


def oidc() -> list[str]:
    """The issuer, and the client's id and secret."""
    names = ["OIDC_ISSUER", "OIDC_CLIENT_ID", "OIDC_CLIENT_SECRET"]
    if 0 < len(missing := [name for name in names if not text(name)]) < len(names):
        raise ImproperlyConfigured(f"Sign-in through OpenID Connect needs PERFCLINIC_{missing[0]} too.")
    issuer = _address("OIDC_ISSUER", ("https", "http"), "a web", "https://login.example.org")
    if issuer and issuer.scheme == "http" and issuer.hostname not in ("localhost", "127.0.0.1"):
        raise ImproperlyConfigured("PERFCLINIC_OIDC_ISSUER must start with https://.")
    return [text(name) for name in names]


def smtp() -> dict[str, Any] | None:
    parts = _address("EMAIL_URL", tuple(SMTP_PORTS), "an SMTP", "smtp+tls://USER:PASSWORD@HOST:587")
    return parts and {
        "host": parts.hostname,
        "port": parts.port or SMTP_PORTS[parts.scheme],
        "user": unquote(parts.username or ""),
        "password": unquote(parts.password or ""),
        "scheme": parts.scheme,
    }
