from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from assessments.accounts.tokens import services as tokens
from assessments.casework.deleting.services import delete_assessment, erase_now
from assessments.common import quota
from assessments.evidence.services import add_files
from assessments.models import Evidence, StoredReading, Study
from assessments.scoring.changes import follow_readings
from assessments.studies import services as studies
from tests.assessments.evidence_pages import upload, url, words
from tests.jobs import run_due_jobs


@pytest.fixture(autouse=True)
def small_quotas(settings, tmp_path):
    settings.MEDIA_ROOT, settings.OWNER_QUOTA, settings.ASSESSOR_QUOTA = tmp_path, 500, 1000


def file(size):
    return SimpleUploadedFile(f"{size}.txt", b"x" * size)


def test_pages_and_the_api_fill_one_quota_to_its_last_byte(client, assessment, assessor):
    def call(size):
        headers = {"Authorization": f"Bearer {tokens.make(assessor, str(size))}"}
        return client.post(url("api:upload_evidence", assessment), {"files": file(size)}, headers=headers)

    client.force_login(assessor)
    assert client.post(url("evidence:upload", assessment), {"uploads": file(600)}).status_code == 302
    for refused in (
        client.post(url("evidence:upload", assessment), {"uploads": [file(200), file(201)]}),
        client.post(url("evidence:paste", assessment), {"text": "x" * 401}),
        client.post(reverse("transfer:import"), {"file": file(401)}),
        call(401),
    ):
        assert refused.status_code == 413
        assert "no room for 401 B more: your files take 600 B of your 1" in refused.text
    assert call(400).status_code == 200
    assert sorted(assessment.evidence.values_list("size", flat=True)) == [400, 600]
    assert client.post(url("casework:comments", assessment), {"text": "Still here"}).status_code == 302


def test_an_owner_has_less_room_and_gets_it_back_by_deleting(client, owner, outsider):
    study = studies.create(Study(kind="history", owner=owner, title="Runs"), {"": [file(450)]})
    client.force_login(owner)
    assert "450 B of your 500 B" in client.get(reverse("accounts:profile")).text
    assert client.post(reverse("histories:add"), {"files": file(51)}).status_code == 413
    assert quota.used(outsider) == 0
    studies.delete(study)
    assert quota.used(owner) == 0


def test_imported_and_deleted_files_count_until_they_are_erased(assessment, owner, assessor):
    add_files(assessment, assessor, [ContentFile(b"x" * size, f"{size}.txt") for size in (30, 7)])
    Evidence.objects.filter(size=7).update(added_by=None)  # As an import leaves it, for its owner.
    delete_assessment(assessment, owner)
    assert (quota.used(assessor), quota.used(owner)) == (30, 7)
    erase_now(assessment, owner)
    assert (quota.used(assessor), quota.used(owner)) == (0, 0)


def test_an_archive_is_unpacked_only_once_its_files_fit(client, assessment, assessor, settings):
    with ZipFile(packed := BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", "x" * 2000)
        archive.writestr("copy.txt", "x" * 2000)
    size = len(packed.getvalue())
    client.force_login(assessor)
    upload(client, assessment, ("runs.zip", packed.getvalue()))
    run_due_jobs()
    page = words(client.get(url("evidence:list", assessment)))
    assert "runs.zip was not unpacked. There is no room for 2" in page
    assert "Read again" in page
    assert quota.used(assessor) == size

    settings.ASSESSOR_QUOTA = size + 2000
    client.post(url("evidence:read_again", assessment, assessment.evidence.get().sha256))
    run_due_jobs()
    assert quota.used(assessor) == size + 2000

    StoredReading.objects.update(version="earlier")  # An upgrade unpacks it again, into a full quota.
    follow_readings(assessment)
    run_due_jobs()
    assert "not unpacked" not in client.get(url("evidence:list", assessment)).text
