import signal

from tests.servers import eventually, free_port, redis_server
from tests.site.serving import is_running, serving


def test_celery_makes_reports_and_outlives_a_frozen_and_wiped_redis(tmp_path):
    port = free_port()
    with serving(tmp_path, PERFCLINIC_REDIS_URL=f"redis://127.0.0.1:{port}/0") as site:
        first = site.new_assessment("First")
        with redis_server(port, tmp_path) as (process, client):
            site.page(first + "draft/", {})
            assert site.finished_pdf(first).startswith(b"%PDF")
            assert {"cmdstat_lpush", "cmdstat_brpop"} <= set(client.info("commandstats"))

            process.send_signal(signal.SIGSTOP)
            second = site.new_assessment("Second")
            assert "Waiting for its turn" in site.page(second + "draft/", {})
            eventually(lambda: "Cannot reach Redis" in site.log.read_text())
            assert "Waiting for its turn" in site.page(second)

        # The message was never stored, so only the sweeper can bring this report about.
        with redis_server(port, tmp_path):
            assert site.finished_pdf(second).startswith(b"%PDF")
            [worker] = site.workers()
            site.process.terminate()
            assert site.process.wait(30) == 0
            assert not is_running(worker)
