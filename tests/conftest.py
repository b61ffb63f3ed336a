import gc
import os

import pytest
from django.db import connection
from hypothesis import settings

from assessments.models import Assessment, Code, Stage, User
from benchmarks.servers import NotInstalledError
from tests import servers

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Or the collector walks over every module and test, again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup():
    try:
        return (yield)
    except NotInstalledError as missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(missing))


pytest_runtest_call = pytest_runtest_setup


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    if servers.ON_POSTGRESQL:
        connection.settings_dict["HOST"] = str(servers.postgresql())


def account(name, role):
    return User.objects.create_user(f"{name.lower()}@example.org", "correct horse", name=name, role=role)


@pytest.fixture
def owner(db):
    return account("Owner", "owner")


@pytest.fixture
def outsider(db):
    return account("Outsider", "owner")


@pytest.fixture
def assessor(db):
    return account("Assessor", "assessor")


@pytest.fixture
def colleague(db):
    """An assessor to whom the assessment is not assigned."""
    return account("Colleague", "assessor")


@pytest.fixture
def administrator(db):
    return account("Administrator", "administrator")


@pytest.fixture
def assessment(owner, assessor):
    """An accepted request without evidence."""
    assessment = Assessment.objects.create(
        code=Code.objects.create(name="Flow"),
        stage=Stage.ACCEPTED,
        request={"name": "Flow", "revision": "v1.2", "parallel_models": ["MPI"]},
        machine={"name": "Cluster", "cores_per_node": "128"},
        checklist={"outcome": "accepted"},
    )
    assessment.memberships.create(user=owner, role="owner")
    assessment.memberships.create(user=assessor, role="assessor")
    return assessment
