from hashlib import sha256
from io import BytesIO
from zipfile import ZipFile

from django.core.files.storage import default_storage

from assessments.casework.deleting.services import erase_now
from assessments.issuing.reports import making
from assessments.scoring.case import result_of
from tests.assessments.evidence_pages import TIMES, upload, url, words
from tests.releases.data_folder_contents import SAMPLES, run_jobs
from tests.remote_storage import use_remote_storage


def zipped(name, content):
    packed = BytesIO()
    with ZipFile(packed, "w") as archive:
        archive.writestr(name, content)
    return packed.getvalue()


def test_an_assessment_lives_and_goes_without_local_files(
    client, assessment, assessor, owner, settings, tmp_path, monkeypatch
):
    settings.MEDIA_ROOT = tmp_path
    use_remote_storage(settings)
    monkeypatch.setattr(making, "render_pdf", lambda result, edition: b"%PDF")
    trace = (SAMPLES / "otf2" / "mpi-imbalance.tar.gz").read_bytes()
    darshan = min((SAMPLES / "darshan").glob("*.darshan"), key=lambda path: path.stat().st_size)
    client.force_login(assessor)

    files = [("runs.zip", zipped("runs.csv", TIMES)), ("trace.tar.gz", trace)]
    upload(client, assessment, *files, ("io.darshan", darshan.read_bytes()))
    run_jobs()
    rubrics = result_of(assessment).rubrics
    assert rubrics["intra_node"].p80 == 2
    assert rubrics["io"].score is not None
    assert "Load balance" in words(client.get(url("evidence:trace", assessment, sha256(trace).hexdigest())))
    times = sha256(TIMES).hexdigest()
    assert "cores,time (s)" in words(client.get(url("evidence:source", assessment, times)))
    assert client.get(url("evidence:download", assessment, times)).getvalue() == TIMES

    client.post(url("reporting:draft", assessment))
    run_jobs()
    pdf = client.get(url("reporting:download", assessment, assessment.reports.get().pk, "pdf"))
    assert pdf.getvalue() == b"%PDF"

    with ZipFile(BytesIO(client.get(url("transfer:export", assessment)).getvalue())) as export:
        assert trace in map(export.read, export.namelist())

    assert len(default_storage.objects) == 4 + 3  # With the zip's member, and the report in three forms.
    client.force_login(owner)
    client.post(url("deleting:delete", assessment), {"name": "Flow"})
    erase_now(assessment, owner)
    run_jobs()
    assert default_storage.objects == {}
    assert list(tmp_path.iterdir()) == []
