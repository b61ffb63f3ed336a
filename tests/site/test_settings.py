import os
import re
import runpy
from io import StringIO
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.test import override_settings

from perfclinic_site import environment

ROOT = Path(__file__).parents[2]
DEPLOYING = (ROOT / "docs/operate/deploying.md").read_text()
KEY = "0123456789abcdef" * 4
POSTGRESQL = "postgresql://perfclinic:p%40ss@db.example.org/site"


@pytest.fixture
def load(monkeypatch, tmp_path):
    def settings_with(**variables):
        given = {f"PERFCLINIC_{name}": value for name, value in ({"DATA": str(tmp_path)} | variables).items()}
        monkeypatch.setattr(os, "environ", given)
        return runpy.run_path(ROOT / "perfclinic_site" / "settings.py")

    return settings_with


def warnings_of(settings):
    chosen = ("SECURE_", "SECRET_KEY", "SESSION_", "CSRF_", "DEBUG", "ALLOWED_HOSTS")
    with override_settings(**{name: value for name, value in settings.items() if name.startswith(chosen)}):
        call_command("check", deploy=True, stdout=StringIO(), stderr=(said := StringIO()))
    return re.findall(r"\((\w+\.\w+)\)", said.getvalue())


def test_the_deployment_check_is_clean_with_an_https_address(load):
    assert warnings_of(load(URL="https://perfclinic.example.org", SECRET_KEY=KEY)) == []
    assert warnings_of(load(URL="https://perfclinic.example.org")) == []


def test_on_a_laptop_it_misses_only_https(load):
    assert warnings_of(load()) == [f"security.W{number:03}" for number in (4, 8, 12, 16)]


def test_a_service(load):
    settings = load(
        URL="HTTPS://Clinic.example.org:443/",
        DATABASE_URL=f"{POSTGRESQL}?sslmode=require&connect_timeout=9",
        EMAIL_URL="smtp+tls://me%40example.org:p%2Fss@mail.example.org",
    )
    assert settings["CSRF_TRUSTED_ORIGINS"] == [settings["SITE_URL"]] == ["https://clinic.example.org"]
    assert "clinic.example.org" in settings["ALLOWED_HOSTS"]
    database = settings["DATABASES"]["default"]
    assert (database["NAME"], database["PASSWORD"]) == ("site", "p@ss")
    assert database["OPTIONS"].items() >= {"sslmode": "require", "connect_timeout": 9}.items()
    mail = [settings[f"EMAIL_{name}"] for name in ("PORT", "HOST_USER", "HOST_PASSWORD", "USE_TLS")]
    assert mail == [587, "me@example.org", "p/ss", True]
    assert settings["DEFAULT_FROM_EMAIL"] == "Perfclinic <perfclinic@clinic.example.org>"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("URL", "hunter2.example.org"),
        ("URL", "https://example.org/hunter2"),
        ("URL", "https://me:hunter2@example.org"),
        ("ALLOWED_HOSTS", "example.org,https://hunter2.example.org"),
        ("ALLOWED_HOSTS", "hunter2.example.org:8443"),
        ("TRUSTED_PROXY", "10.0.0.0/8"),
        ("DATABASE_URL", "mysql://me:hunter2@example.org/site"),
        ("DATABASE_URL", "postgresql://me:hunter2@example.org"),
        ("DATABASE_URL", "postgresql://me:hunter2/x@example.org/site"),
        ("DATABASE_URL", "hunter2"),
        ("REDIS_URL", "amqp://:hunter2@example.org"),
        ("REDIS_URL", "redis://:hunter2@example.org/site"),
        ("REDIS_URL", "rediss://:hunter2@example.org/0?ssl_cert_reqs=Required"),
        ("JOB_MEMORY_MB", "2"),
        ("JOB_MINUTES", "hunter2"),
        ("STORAGE", "hunter2"),
        ("STORAGE", '{"BACKEND": "a.B", "options": {"key": "hunter2"}}'),
        ("STORAGE", '{"BACKEND": "a.B", "OPTIONS": "hunter2"}'),
        ("EMAIL_URL", "smtp://me:hunter2@example.org:port"),
        ("EMAIL_FROM", "hunter2"),
        ("SIGN_UP", "hunter2"),
        ("OWNER_QUOTA_GB", "hunter2"),
    ],
)
def test_a_bad_value_is_named_in_one_line_and_not_repeated(load, name, value):
    with pytest.raises(ImproperlyConfigured, match=rf"\APERFCLINIC_{name} .*\.\Z") as refusal:
        load(**{name: value})
    assert "hunter2" not in str(refusal.value)


def test_settings_that_need_each_other(load):
    with pytest.raises(ImproperlyConfigured, match="Set PERFCLINIC_SECRET_KEY"):
        load(DATABASE_URL=POSTGRESQL, STORAGE='{"BACKEND": "a.B"}')
    with pytest.raises(ImproperlyConfigured, match="needs PERFCLINIC_OIDC_CLIENT_SECRET"):
        load(OIDC_ISSUER="https://login.example.org", OIDC_CLIENT_ID="perfclinic")


def test_a_misspelt_name_is_noticed_and_others_are_let_be(load):
    load(DATABSE_URL=POSTGRESQL, DB_URL=POSTGRESQL, REDIS_PORT="6379", METHOD="standard", TOKEN="secret")
    assert environment.misspelt() == {
        "PERFCLINIC_DATABSE_URL": "PERFCLINIC_DATABASE_URL",
        "PERFCLINIC_DB_URL": "PERFCLINIC_DATABASE_URL",
    }


def test_a_request_for_another_host_is_one_line_that_names_the_setting(client, caplog):
    assert client.get("/guide/", headers={"Host": "other.example.org"}).status_code == 400
    (record,) = caplog.records
    assert "'other.example.org'" in record.getMessage()
    assert "PERFCLINIC_ALLOWED_HOSTS" in record.getMessage()
    assert not record.exc_info


def test_every_setting_is_listed_and_documented(load, monkeypatch):
    asked, text = {"DATA"}, environment.text
    monkeypatch.setattr(environment, "text", lambda name, *default: asked.add(name) or text(name, *default))
    load()
    assert asked == set(environment.NAMES)
    assert [name for name in asked if f"`PERFCLINIC_{name}`" not in DEPLOYING] == []
