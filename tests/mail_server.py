"""A mail server on loopback that insists on TLS and a password."""

import email.policy
import ssl
import subprocess
import warnings
from contextlib import contextmanager
from urllib.parse import quote

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from benchmarks.servers import free_port

USER, PASSWORD = "clinic@example.org", "p@ss/w:rd #1"


class MailServer:
    def __init__(self, scheme, certificate):
        self.scheme, self.certificate, self.port = scheme, certificate, free_port()
        self.messages, self.passwords_heard = [], []

    def url(self, password=PASSWORD):
        return f"{self.scheme}://{quote(USER, safe='')}:{quote(password, safe='')}@127.0.0.1:{self.port}"

    def authenticate(self, server, session, envelope, mechanism, given):
        assert server.transport.get_extra_info("ssl_object")
        self.passwords_heard.append(given.password.decode())
        return AuthResult(success=given == (USER.encode(), PASSWORD.encode()), handled=False)

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.SMTP))
        return "250 OK"


@contextmanager
def mail_server(folder, scheme):
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mail"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(
        [*command.split(), *names, "-out", certificate, "-keyout", key], check=True, capture_output=True
    )
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)
    if scheme == "smtps":  # aiosmtpd knows only of the TLS that it starts itself.
        tls = {"ssl_context": context, "auth_require_tls": False}
    else:
        tls = {"tls_context": context, "require_starttls": True}
    server = MailServer(scheme, certificate)
    controller = Controller(
        server,
        "127.0.0.1",
        server.port,
        server_hostname="localhost",
        authenticator=server.authenticate,
        auth_required=True,
        **tls,
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Requiring AUTH while not requiring TLS|Session.login_data")
        controller.start()
        try:
            yield server
        finally:
            controller.stop()
