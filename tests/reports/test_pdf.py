import builtins
import re
from datetime import UTC, datetime
from io import BytesIO

import pytest
from pypdf import PdfReader

from reports.document import Edition
from reports.pdf import MissingLibraryError, render_pdf

DATE = datetime(2026, 3, 5, tzinfo=UTC)


def opened(data):
    reader = PdfReader(BytesIO(data))
    return reader, [" ".join(page.extract_text().split()) for page in reader.pages]


def test_an_issued_report(lammps):
    reader, pages = opened(render_pdf(lammps, Edition(version=3, author="Assessor", date=DATE)))
    # 1652.9897 ÷ 8808.70; 27 ÷ 128; as typed; 1 − 0.001.
    for expected in (
        "LAMMPS",
        "Version 3",
        "0.188",
        "0.211",
        "0.300",
        "0.999",
        "What should I change first?",
    ):
        assert expected in pages[0]
    assert all(f"Page {n} of {len(pages)}" in page for n, page in enumerate(pages, start=1))
    assert not any("draft" in page.lower() for page in pages)
    assert not any(page.images for page in reader.pages)
    assert reader.root_object["/MarkInfo"]["/Marked"]
    assert b"pdfuaid" in reader.root_object["/Metadata"].get_data()
    [sources] = [mark for mark in reader.outline if "Sources" in getattr(mark, "title", "")]
    listed = re.search(r"Sources[ .]*(\d+)", pages[1])[1]
    assert int(listed) == reader.get_destination_page_number(sources) + 1


def test_an_awkward_draft_keeps_its_shape_and_loads_nothing(awkward, bait):
    reader, pages = opened(render_pdf(awkward, Edition(author=bait.text, date=DATE)))
    assert "What should I change first?" in pages[0]
    assert "doubts about the measurements" in pages[0]
    assert pages[1].startswith("Contents")
    assert all("DRAFT" in page.replace(" ", "") for page in pages)
    text = "".join(pages).replace(" ", "")
    for expected in ("Ροή", "Поток", "<script>go()</script>", "end-of-command", "echostep69"):
        assert expected in text
    assert bait.requests == []
    assert "Verdicts" in pages[0]
    notes = [note.get_object() for page in reader.pages for note in page.get("/Annots", [])]
    assert notes
    assert all(note["/Subtype"] == "/Link" and "/A" not in note for note in notes)


def test_the_renderer_loads_nothing_even_from_unsanitised_html(lammps, bait, monkeypatch):
    html = f'<html lang="en"><link rel="attachment" href="{bait.local}"><img alt="a" src="{bait.web}">'
    monkeypatch.setattr("reports.pdf.render_html", lambda *_, **__: html)
    reader, _ = opened(render_pdf(lammps, Edition()))
    assert bait.requests == []
    assert sorted(reader.attachments) == ["files.csv", "sources.csv"]


def test_the_same_edition_gives_the_same_bytes(lammps):
    edition = Edition("pre_assessment", 1, date=DATE)
    data = render_pdf(lammps, edition)
    assert data == render_pdf(lammps, edition)
    assert len(opened(data)[1]) == 1


def test_missing_pango_names_the_command(lammps, monkeypatch):
    real = builtins.__import__

    def without_pango(name, *arguments, **keywords):
        if name == "weasyprint":
            raise OSError("cannot load library 'libpango-1.0-0'")
        return real(name, *arguments, **keywords)

    monkeypatch.setattr(builtins, "__import__", without_pango)
    with pytest.raises(MissingLibraryError, match="apt-get install libpango"):
        render_pdf(lammps, Edition())
