import pytest

from perfclinic.files.text import HEAD, decode
from perfclinic.readers.document import Document
from tests.perfclinic.tables import evidence

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    "text",
    [
        "1 100\n2 50\n",
        "n,t (µs)\n1,5\n",
        "café",
        "+---+---+\n| 1 | 2µs |\n",
        "1\t1\xa0200,5\n",
        "# “x” – °C\n",
    ],
)
def test_short_texts_with_a_lone_sign(text, encoding):
    data = text.encode(encoding)
    assert decode(data) == text
    assert [line for _, line in Document(evidence(data)).lines()] == text.splitlines()


@pytest.mark.parametrize("padding", [HEAD - 4, HEAD])
def test_a_stream_is_utf_8_wherever_its_head_ends(padding):
    text = "\n" * padding + "µ µs"
    with Document(evidence(text)).stream() as stream:
        assert stream.read() == text


@pytest.mark.parametrize("data", [bytes(1000), bytes(range(256)), b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0"])
def test_binary_data_is_no_text(data):
    assert decode(data) is None
