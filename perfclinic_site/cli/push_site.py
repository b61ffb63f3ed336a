"""A site's API, as `perfclinic push` calls it."""

import hashlib
import re
import secrets
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import urlsplit

import requests

from perfclinic.files.trace_files import is_trace_part
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import EvidenceFile
from perfclinic_site.cli.terminal import CONTROLS

LOOPBACK = ("localhost", "127.0.0.1", "::1")
TIMEOUT = (30, 600)  # Seconds to connect or send, and to wait for an answer.
AGAIN = "Push again to go on from here."


class SiteError(InputError):
    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(CONTROLS.sub("?", message))
        self.status = status


class Site:
    def __init__(self, url: str, token: str) -> None:
        self.url = _checked(url)
        if not re.fullmatch(r"[!-~]+", token):
            raise InputError(f"Set PERFCLINIC_TOKEN to a token from {self.url}/accounts/me/tokens/")
        self._token, self._session = token, requests.Session()
        self._session.auth = self._sign  # A plain header would give way to ~/.netrc.
        self._session.trust_env = self.url.startswith("https:")  # A proxy could read plain HTTP.

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def call(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        try:
            response = self._session.request(
                method, f"{self.url}/api/v1/{path}", allow_redirects=False, timeout=TIMEOUT, **options
            )
        except InputError:  # From a file that is being sent.
            raise
        except requests.exceptions.SSLError as error:
            cure = "If your institution signs its own, name its certificate in REQUESTS_CA_BUNDLE."
            raise SiteError(f"{self.url}: its certificate could not be verified. {cure}") from error
        except (OSError, ValueError) as error:  # The errors of requests are among these.
            raise SiteError(f"{self.url}: no answer. Check the address and the network. {AGAIN}") from error
        return self._answer(response)

    def _answer(self, response: requests.Response) -> dict[str, Any]:
        status = response.status_code
        if response.is_redirect:
            where = response.headers["Location"]
            raise SiteError(f"{self.url} redirects to {where}. Give the site's own address.", status)
        try:
            answer = response.json()
        except ValueError:
            answer = None
        if isinstance(answer, dict) and response.ok:
            return answer
        if isinstance(answer, dict) and isinstance(detail := answer.get("detail"), str):
            if answer.get("field") == "overwrite":
                detail = detail.replace("with overwrite", "with --overwrite")
            raise SiteError(f"{self.url}: {detail}", status)
        cures = {413: "Ask its administrator to allow larger uploads.", 502: AGAIN, 503: AGAIN, 504: AGAIN}
        cure = cures.get(status, "Check that this is the address of a Perfclinic site.")
        raise SiteError(f"{self.url} answered {status} {response.reason}, and not as the API would. {cure}")

    def upload(self, assessment_id: str, files: Sequence[EvidenceFile]) -> None:
        body = _Multipart(files)
        headers = {"Content-Type": f"multipart/form-data; boundary={body.boundary}"}
        self.call("POST", f"assessments/{assessment_id}/evidence", data=body, headers=headers)


def _checked(url: str) -> str:
    example = "as in https://perfclinic.example.org"
    if not url:
        raise InputError(f"Give the site's address with --url or PERFCLINIC_URL, {example}")
    try:
        parts = urlsplit(url)
        is_plain = (
            parts.hostname and parts.port != 0 and not (parts.username or parts.query or parts.fragment)
        )
    except ValueError:
        is_plain = False
    if not is_plain or parts.scheme not in ("http", "https"):
        raise InputError(f"The site's address cannot be used. Write it {example}")
    if parts.scheme == "http" and parts.hostname not in LOOPBACK:
        raise InputError(f"{url}: anyone on the way could read the token. Use https, or an SSH tunnel.")
    return url.rstrip("/").removesuffix("/api/v1")


class _Multipart:
    """Streams the files, which requests would hold in memory. The site drops a body that is cut short."""

    def __init__(self, files: Sequence[EvidenceFile]) -> None:
        self.boundary = secrets.token_hex(16)
        self._files = files
        self._end = f"--{self.boundary}--\r\n".encode()

    def _head(self, file: EvidenceFile) -> bytes:
        opening = f"--{self.boundary}\r\nContent-Disposition: form-data; name="
        # The site tells an archive, which may be larger than other files, by this name's ending.
        name = re.sub(r"[^A-Za-z0-9.]", "_", file.name)[-50:] + ".tar" * is_trace_part(file.name)
        return f'{opening}"paths"\r\n\r\n{file.name}\r\n{opening}"files"; filename="_{name}"\r\n\r\n'.encode()

    def __len__(self) -> int:
        return sum(len(self._head(file)) + file.size + 2 for file in self._files) + len(self._end)

    def __iter__(self) -> Iterator[bytes]:
        for file in self._files:
            yield self._head(file)
            yield from _content(file)
            yield b"\r\n"
        yield self._end


def _content(file: EvidenceFile) -> Iterator[bytes]:
    checksum, left = hashlib.sha256(), file.size
    try:
        with file.open() as stream:
            while chunk := stream.read(min(left, 2**20)):
                checksum.update(chunk)
                left -= len(chunk)
                yield chunk
    except OSError as error:
        raise InputError(f"{file.name}: {error.strerror}. {AGAIN}") from error
    if checksum.hexdigest() != file.sha256:
        raise InputError(f"{file.name} changed while it was sent. Push again when its job has ended.")
