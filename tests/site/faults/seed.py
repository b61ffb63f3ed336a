"""Makes empty assessments, each with an owner. Prints their assessor's session, and their ids."""

import sys

import django

django.setup()

from django.test import Client  # noqa: E402

from assessments.models import Assessment, Code, User  # noqa: E402

assessor = User.objects.create_user("assessor@example.org", name="Assessor", role="assessor")
client = Client()
client.force_login(assessor)
print(client.session.session_key)
for number in range(int(sys.argv[1])):
    name = f"Code {number}"
    code = Code.objects.create(name=name)
    assessment = Assessment.objects.create(code=code, stage="accepted", request={"name": name})
    owner = User.objects.create_user(f"owner-{number}@example.org", name="Owner")
    assessment.memberships.create(user=owner, role="owner")
    assessment.memberships.create(user=assessor, role="assessor")
    print(assessment.pk)
