import errno
import socket
import tempfile
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from threading import Thread

import pytest
from django.core.files.base import ContentFile
from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.urls import reverse

from assessments.accounts.tokens import services as tokens
from assessments.common.limits import network
from assessments.models import User
from assessments.operations.large_bodies import DOORS, GO_ON, ONLY_ASKING
from perfclinic_site.web_server import web_server
from tests.assessments.evidence_pages import url
from tests.assessments.routes import arguments, routes  # noqa: F401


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
    def full(*given):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", full)
    headers = {"Content-Type": "multipart/form-data; boundary=x", "Cookie": f"csrftoken={'a' * 32}"}
    with connected_to(WSGIHandler()) as connection:
        connection.request("POST", "/accounts/sign-in/", b"0" * 2_000_000, headers)
        response = connection.getresponse()
        assert response.status == 507
        assert "disk is full" in response.read().decode()


def headers_of(user):
    client = Client()
    if user:
        client.force_login(user)
    cookie = f"csrftoken={'a' * 32}; perfclinic_session={client.session.session_key}"
    return {"Content-Type": MULTIPART_CONTENT, "Cookie": cookie, "X-CSRFToken": "a" * 32}


@pytest.fixture
def spooled(transactional_db, settings, tmp_path, monkeypatch):
    """The temporary files that waitress opens."""
    settings.MEDIA_ROOT, opened, make = tmp_path, [], tempfile.TemporaryFile
    monkeypatch.setattr(
        tempfile, "TemporaryFile", lambda *given, **more: opened.append(1) or make(*given, **more)
    )
    return opened


def test_a_large_body_is_refused_on_its_headers_alone(spooled, assessment, owner, assessor, colleague):
    upload, call = url("evidence:upload", assessment), url("api:upload_evidence", assessment)
    token = {"Authorization": f"Bearer {tokens.make(owner, 'Script')}"}
    with connected_to(WSGIHandler()) as connection:
        for path, headers, status, said in [
            (reverse("accounts:sign_in"), headers_of(None), 413, "takes no more than"),
            (url("casework:comments", assessment), headers_of(assessor), 413, "takes no more than"),
            ("/nowhere", headers_of(assessor), 413, "takes no more than"),
            (upload, headers_of(None), 403, "not signed in"),
            (upload, headers_of(owner), 404, "not yours"),
            (upload, headers_of(colleague) | {"Expect": "100-continue"}, 404, "not yours"),
            (reverse("transfer:import"), headers_of(owner), 404, "not yours"),
            (reverse("histories:add"), headers_of(owner), 413, "no room for 3"),
            (call, headers_of(assessor), 401, "token"),
            (call, token, 404, "not yours"),
        ]:
            connection.request("POST", path, headers=headers | {"Content-Length": str(3 * 10**9)})
            answer = connection.getresponse()
            assert (answer.status, said in answer.read().decode()) == (status, True), path
    assert not spooled


def test_a_client_that_sends_all_before_it_reads_still_gets_the_reason(spooled, assessment):
    upload, megabyte = url("evidence:upload", assessment), b"0" * 10**6
    with connected_to(WSGIHandler()) as connection:
        connection.request("POST", upload, megabyte * 40, headers_of(None))
        assert b"not signed in" in connection.getresponse().read()
        assert not spooled
        connection.request("POST", upload, iter([megabyte] * 40), headers_of(None))  # In chunks.
        assert b"not signed in" in connection.getresponse().read()


@pytest.mark.parametrize("manner", ["whole", "in chunks", "after asking", "by the API"])
def test_a_large_upload_of_someone_who_may_arrives_whole(manner, spooled, assessment, assessor):
    upload, field, headers = url("evidence:upload", assessment), "uploads", headers_of(assessor)
    if manner == "by the API":
        upload, field = url("api:upload_evidence", assessment), "files"
        headers["Authorization"] = f"Bearer {tokens.make(assessor, 'Script')}"
    body = encode_multipart(BOUNDARY, {field: ContentFile(bytes(4 * 10**6), "zeros.bin")})
    with connected_to(WSGIHandler()) as connection:
        if manner == "after asking":
            asking = {"Expect": "100-continue", "Content-Length": str(len(body))}
            connection.request("POST", upload, headers=headers | asking)
            assert connection.sock.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
            connection.send(body)
        else:
            connection.request("POST", upload, iter([body]) if manner == "in chunks" else body, headers)
        assert connection.getresponse().status in (200, 302)
    assert assessment.evidence.get().size == 4 * 10**6


@pytest.mark.django_db
def test_each_route_that_takes_files_lets_a_large_body_in(arguments, assessment, assessor, owner, client):  # noqa: F811
    User.objects.filter(pk=assessor.pk).update(role="administrator")
    headers = {"Authorization": f"Bearer {tokens.make(assessor, 'Script')}"}
    needs = dict(routes())
    for name in DOORS:
        client.force_login(owner if name == "histories:replace" else assessor)
        path = reverse(name, kwargs={key: arguments[key] for key in needs[name]})
        answer = client.post(path, headers=headers, CONTENT_LENGTH=str(10**8), **{ONLY_ASKING: True})
        assert answer.status_code == GO_ON, name
