import tomllib
from importlib import import_module
from importlib.metadata import requires
from pathlib import Path

import trustme
from packaging.requirements import Requirement

from perfclinic_site import environment
from tests.servers import free_port, redis_server


def test_tls_needs_a_trusted_certificate_for_the_right_name(tmp_path, monkeypatch, settings):
    authority, port = trustme.CA(), free_port()
    authority.cert_pem.write_to_path(trusted := tmp_path / "authority.pem")
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(tmp_path / "redis.pem")
    tls = f"--tls-port {port} --tls-cert-file redis.pem --tls-key-file redis.pem --tls-auth-clients no"

    def answers(host, options=""):
        monkeypatch.setenv("PERFCLINIC_REDIS_URL", f"rediss://{host}:{port}/0{options}")
        settings.REDIS_URL = environment.redis_url()
        return import_module("assessments.common.jobs.broker").answers()

    with redis_server(free_port(), tmp_path, *tls.split()):
        assert not answers("localhost")
        assert answers("localhost", f"?ssl_ca_certs={trusted}")
        assert not answers("127.0.0.1", f"?ssl_ca_certs={trusted}")
        assert answers("127.0.0.1", "?ssl_cert_reqs=none")


def test_the_oldest_redis_client_allowed_is_one_that_kombu_works_with():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    ours, kombus = (
        next(each.specifier for each in map(Requirement, lines) if each.name == "redis")
        for lines in (project["dependencies"], requires("kombu"))
    )
    assert all(bound.version in kombus for bound in ours)
