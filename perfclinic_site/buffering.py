"""Waitress keeps a large request in a temporary file, and hangs up without a word if that disk is full.

With this channel it reads the request to its end, and Django answers as for any full disk.
"""

import io
from contextlib import suppress
from typing import Any

from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser


class BodyLostError(Exception):
    """Not an OSError, which Django would take for a client that has gone away."""


class _LostBody(io.BytesIO):
    def __init__(self, cause: OSError) -> None:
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
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = _Body(self.adj.inbuf_overflow)


class Channel(HTTPChannel):
    parser_class = _Parser
