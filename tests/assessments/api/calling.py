"""A script with a token."""

from uuid import uuid4

from django.core.files.base import ContentFile
from django.test import Client

from assessments.accounts.tokens.services import make

REQUEST = {
    "name": "Flow",
    "repository": "https://example.org/flow.git",
    "revision": "v1.2",
    "benchmark": "Pipe",
    "build_instructions": "make",
    "run_instructions": "./flow",
}
# Efficiencies of 100, 100 and 50 %.
RUNS = b"cores,time\n1,100\n2,50\n4,50\n"


class Caller:
    def __init__(self, user):
        self.token = make(user, uuid4().hex)
        self.client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {self.token}"})

    def get(self, path, **query):
        return self.client.get(f"/api/v1/{path}", query)

    def post(self, path, body="", **options):
        return self.client.post(f"/api/v1/{path}", body, content_type="application/json", **options)

    def patch(self, path, body):
        return self.client.patch(f"/api/v1/{path}", body, content_type="application/json")

    def upload(self, path, files, **fields):
        sent = [ContentFile(content, name) for name, content in files.items()]
        return self.client.post(f"/api/v1/{path}/evidence", {"files": sent, **fields})
