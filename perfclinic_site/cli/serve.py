"""`perfclinic serve`: the web application and its job worker."""

import errno
import os
import socket
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext, suppress
from ipaddress import ip_address

from perfclinic.files.method_file import site_methods
from perfclinic.model.errors import InputError
from perfclinic_site import environment
from perfclinic_site.cli import starting
from perfclinic_site.supervisor import worker_running


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--host", default="127.0.0.1", metavar="ADDRESS", help="to listen on (default: 127.0.0.1)"
    )
    parser.add_argument("--port", type=int, default=8000, metavar="N", help="to listen on (default: 8000)")
    starting.add_data_option(parser)
    parser.add_argument("--no-worker", action="store_true", help="leave the jobs to `perfclinic worker`")


def run(options: Namespace) -> int:
    """Serves until Ctrl-C or SIGTERM. Raises InputError, before it starts, for what it cannot use."""
    starting.stop_on_signals()
    with suppress(KeyboardInterrupt), _listen(options.host, options.port) as listener:
        if not environment.text("URL"):
            os.environ["PERFCLINIC_URL"] = _address(listener)
        site_methods()
        if not options.no_worker:
            starting.check_weasyprint()
        with starting.site(options.data):
            from assessments.operations import schema

            _check_proxy()
            starting.check_storage()
            schema.migrate()
            starting.claim_storage()
        _serve(listener, with_worker=not options.no_worker)
    return 0


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"There is no port {port}. Give --port a number up to 65535.")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded.
        faults = {errno.EADDRINUSE: "is in use", errno.EACCES: "is not open to you"}
        if fault := faults.get(getattr(error, "errno", 0)):
            raise InputError(f"Port {port} {fault}. Choose another with --port.") from error
        raise InputError(f"Cannot listen on {host!r}. Give --host an address of this machine.") from error


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ip_address(host).is_unspecified:
        host = socket.gethostname().lower()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _check_proxy() -> None:
    from django.conf import settings

    if settings.SECURE_SSL_REDIRECT and not settings.TRUSTED_PROXY:  # Every page would redirect to itself.
        raise InputError(
            "PERFCLINIC_URL starts with https, so a proxy must stand in front. "
            "Set PERFCLINIC_TRUSTED_PROXY to its IP address."
        )


def _serve(listener: socket.socket, *, with_worker: bool) -> None:
    from django.db import connection

    from perfclinic_site.web_server import web_server
    from perfclinic_site.wsgi import application

    server = web_server(application, listener)
    greeting = _greeting(_address(listener), with_worker)
    connection.close()  # This thread answers no request.
    with worker_running() if with_worker else nullcontext():
        print(greeting, flush=True)
        server.run()  # Returns on KeyboardInterrupt, once the requests under way have ended.


def _greeting(address: str, with_worker: bool) -> str:
    from django.conf import settings

    from assessments.accounts.services import first_administrator_path

    public = "" if address == settings.SITE_URL else f" for {settings.SITE_URL}/"
    worker = "Celery over Redis" if settings.REDIS_URL else "built-in worker"
    lines = [
        f"Perfclinic is running at {address}/{public} (Ctrl-C stops it).",
        *starting.whereabouts(),
        f"Jobs: {worker if with_worker else 'left to `perfclinic worker`'}",
    ]
    if path := first_administrator_path():
        lines += ["", "To create the first administrator's account, open this link. It works once.", ""]
        lines += [f"    {settings.SITE_URL}{path}", ""]
    return "\n".join(lines)
