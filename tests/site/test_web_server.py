import errno
import socket
import tempfile
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from threading import Thread

import pytest
from django.core.handlers.wsgi import WSGIHandler, WSGIRequest

from assessments.common.limits import network
from perfclinic_site.web_server import web_server


@contextmanager
def connected_to(application):
    listener = socket.create_server(("127.0.0.1", 0))
    server = web_server(application, listener)
    thread = Thread(target=server.run)
    thread.start()
    try:
        with closing(HTTPConnection(*listener.getsockname(), timeout=60)) as connection:
            yield connection
    finally:
        server.trigger.pull_trigger(lambda: server.asyncore.close_all(server._map))
        thread.join()
        server.task_dispatcher.shutdown()


def who_asks(environ, start_response):
    request = WSGIRequest(environ)
    start_response("200 OK", [])
    return [f"{request.scheme} {request.get_host()} {network(request)}".encode()]


@pytest.mark.parametrize(
    ("proxy", "forwarded_for", "seen"),
    [
        ("", "192.0.2.7", "http localhost 127.0.0.1"),
        ("192.0.2.1", "192.0.2.7", "http localhost 127.0.0.1"),
        ("127.0.0.1", "192.0.2.7", "https localhost 192.0.2.7"),
        ("127.0.0.1", "198.51.100.1, 192.0.2.7", "https localhost 192.0.2.7"),  # The client chose the first.
        ("*", "2001:db8::7", "https localhost 2001:db8::/64"),
    ],
)
def test_only_the_trusted_proxy_says_who_asks_and_how(settings, proxy, forwarded_for, seen):
    settings.TRUSTED_PROXY = proxy
    headers = {"X-Forwarded-For": forwarded_for, "X-Forwarded-Proto": "https", "X-Forwarded-Host": "other"}
    with connected_to(who_asks) as connection:
        connection.request("GET", "/", headers=headers | {"Host": "localhost"})
        assert connection.getresponse().read().decode() == seen


def test_an_upload_to_a_full_temporary_folder_gets_an_answer(transactional_db, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", full)
    headers = {"Content-Type": "multipart/form-data; boundary=x", "Cookie": f"csrftoken={'a' * 32}"}
    with connected_to(WSGIHandler()) as connection:
        connection.request("POST", "/accounts/sign-in/", b"0" * 2_000_000, headers)
        response = connection.getresponse()
        assert response.status == 507
        assert "disk is full" in response.read().decode()
