"""Celery over Redis. It carries ids and nothing else, so losing Redis loses no work."""

import logging
from collections.abc import Iterable
from uuid import UUID

from celery import Celery
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from kombu import Connection, Producer
from kombu.exceptions import KombuError
from redis import RedisError

TASK = "perfclinic.run_job"
# Without these, sending to a frozen Redis blocks for most of a minute.
IMPATIENT = {"socket_timeout": 1, "socket_connect_timeout": 1, "max_retries": 0}
UNREACHABLE = (KombuError, RedisError, OSError)

logger = logging.getLogger(__name__)

if not settings.REDIS_URL:  # Celery would fall back on an AMQP broker that nobody chose.
    raise ImproperlyConfigured("Set PERFCLINIC_REDIS_URL to use Celery.")

app = Celery("perfclinic", broker=settings.REDIS_URL)
app.conf.update(
    task_default_queue="perfclinic",
    task_ignore_result=True,
    task_publish_retry=False,
    broker_connection_timeout=1,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    # Or a worker would wait for ever on a machine that has vanished.
    broker_transport_options={"socket_timeout": 10, "socket_connect_timeout": 5, "socket_keepalive": True},
    # One job at a time in the worker's own process: forking beside its threads is unsafe.
    worker_pool="solo",
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_cancel_long_running_tasks_on_connection_loss=True,  # Affects no task here; Celery warns if unset.
)


def _connection() -> Connection:
    return app.connection_for_write(settings.REDIS_URL, transport_options=IMPATIENT)


def send(job_ids: Iterable[UUID]) -> None:
    try:
        with _connection() as connection:
            for job_id in job_ids:
                app.send_task(
                    TASK, (str(job_id),), producer=Producer(connection), ignore_result=True, retry=False
                )
    except UNREACHABLE as error:
        logger.warning("Cannot reach Redis, so workers will find new jobs in the database: %s", error)


def answers() -> bool:
    try:
        with _connection() as connection:
            connection.ensure_connection(max_retries=0)  # Which sends a PING.
    except UNREACHABLE:
        return False
    return True
