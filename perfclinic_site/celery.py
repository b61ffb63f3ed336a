"""Where `celery -A perfclinic_site worker` finds the app."""

import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "perfclinic_site.settings")
django.setup()

from assessments.operations.celery_worker import app  # noqa: E402

__all__ = ["app"]
