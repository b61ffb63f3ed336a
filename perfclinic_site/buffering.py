"""Waitress buffers a whole request before the application sees it. This channel mends two faults of that.

Anyone could fill the temporary folder. So a large body waits in the network until the application, shown
the headers alone, has said that it wants it.

If that disk is full, waitress hangs up without a word. Here it reads the request to its end, and Django
answers as for any full disk.
"""

import io
from contextlib import suppress
from socket import SHUT_WR
from typing import Any

from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import WSGITask

from assessments.operations.large_bodies import GO_ON, ONLY_ASKING, is_large


class BodyLostError(Exception):
    """Not an OSError, which Django would take for a client that has gone away."""


class _LostBody(io.BytesIO):
    def __init__(self, cause: OSError | None = None) -> None:
        self._cause = cause

    def read(self, size: int | None = -1, /) -> bytes:
        raise BodyLostError("The request could not be buffered.") from self._cause

    readline = read


class _Body(OverflowableBuffer):
    _fault: OSError | None = None
    _size = 0

    def __len__(self) -> int:
        return self._size

    def append(self, s: Any) -> None:
        self._size += len(s)
        if self._fault is None:
            try:
                super().append(s)
            except OSError as error:
                self._fault = error.with_traceback(None)  # Whose frames would keep the file open.
                self.close()

    def getfile(self) -> Any:
        return _LostBody(self._fault) if self._fault else super().getfile()

    def close(self) -> None:
        with suppress(OSError):  # Closing writes what is left.
            super().close()


class _Parser(HTTPRequestParser):
    is_wanted = False

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = _Body(self.adj.inbuf_overflow)

    @property
    def size(self) -> int:
        """As announced, or for a body in chunks, so far."""
        return max(self.content_length, len(self.body_rcv or ()))

    @property
    def must_ask(self) -> bool:
        return is_large(self.size) and not self.is_wanted

    def get_body_stream(self) -> Any:
        return _LostBody() if self.must_ask and not self.completed else super().get_body_stream()


class _Question:
    """A task for one of the server's threads, since the main one must never wait for the database."""

    def __init__(self, channel: "Channel") -> None:
        self.channel = channel

    def service(self) -> None:
        server = self.channel.server
        statuses: list[str] = []
        try:
            environ = WSGITask(self.channel, self.channel.request).get_environment() | {ONLY_ASKING: True}
            answer = server.application(environ, lambda status, *_: statuses.append(status))
            if hasattr(answer, "close"):
                answer.close()
        finally:
            is_wanted = any(status.startswith(str(GO_ON)) for status in statuses)
            server.trigger.pull_trigger(self.channel.take_body if is_wanted else self.channel.refuse_body)

    def cancel(self) -> None:
        pass


class Channel(HTTPChannel):
    parser_class = _Parser
    # Waitress's type stubs lack these, or have them wrong.
    request: Any
    requests: Any
    requests_lock: Any
    server: Any
    socket: Any

    _is_asking = _has_answered = False
    _to_discard: int | None = None  # After a refusal: how many more bytes to read and drop.

    def readable(self) -> bool:
        return not self._is_asking and super().readable()

    def send_continue(self) -> None:
        if not self.request.must_ask:
            super().send_continue()

    def received(self, data: bytes) -> bool:
        if self._to_discard is not None:
            self._to_discard -= len(data)
            self.will_close = self.will_close or self._to_discard < 0
            return False
        outcome = super().received(data)
        if self.request and self.request.must_ask and not self._is_asking:
            self._is_asking = True
            self.request.headers["CONTENT_LENGTH"] = str(self.request.size)
            self.server.task_dispatcher.add_task(_Question(self))
        return outcome

    def take_body(self) -> None:
        with self.requests_lock:
            self._is_asking, self.request.is_wanted = False, True
            if self.request.expect_continue and self.connected and not self.requests:
                self.send_continue()

    def refuse_body(self) -> None:
        """The request goes to the application without its body, to be told why."""
        with self.requests_lock:
            self._is_asking, self._to_discard = False, self.adj.max_request_body_size
            refused, self.request = self.request, None
            refused.headers["CONNECTION"] = "close"
            self.requests.append(refused)
            if len(self.requests) == 1:
                self.server.add_task(self)

    def handle_close(self) -> None:
        """Most clients read no answer until they have sent all, and a closed socket would lose it."""
        if self._to_discard is not None and self.will_close and not self._has_answered:
            self._has_answered, self.will_close = True, False
            with suppress(OSError):
                self.socket.shutdown(SHUT_WR)
                return
        super().handle_close()
