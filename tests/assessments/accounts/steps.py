"""Steps that the tests of accounts share."""

import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.conf import settings
from django.contrib.auth import get_user
from django.db import connection
from django.urls import reverse

from assessments.models import Notice

NEW = {"name": "Newcomer", "email": "newcomer@example.org", "password": "a long pass phrase"}
NEW_PASSWORD = {"new_password1": "another phrase", "new_password2": "another phrase"}


def signed_in_as(client):
    return get_user(client)


def sign_in(client, address, password="correct horse", network="192.0.2.1", **headers):
    typed = {"username": address, "password": password}
    return client.post(reverse("accounts:sign_in"), typed, REMOTE_ADDR=network, headers=headers)


def link_sent_to(address):
    """The path of the first link in the latest e-mail."""
    letter = Notice.objects.filter(address=address).latest("written_at")
    return re.search(rf"^{re.escape(settings.SITE_URL)}(/\S+)$", letter.text, re.MULTILINE)[1]


def reset_password(client, address):
    client.post(reverse("accounts:reset"), {"email": address})
    return client.post(client.get(link_sent_to(address)).url, NEW_PASSWORD)


def at_once(*actions):
    """Their futures, once each has run on a database connection of its own."""
    start = Barrier(len(actions))

    def act(action):
        try:
            connection.ensure_connection()
            start.wait()
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        return [pool.submit(act, action) for action in actions]
