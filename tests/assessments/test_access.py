"""Every route has an access rule, here or in api/rules.py, and is tried by every kind of visitor."""

from copy import deepcopy
from http.cookies import SimpleCookie
from itertools import product

import pytest
from django.core.files.storage import FileSystemStorage
from django.db import transaction
from django.test import Client
from django.urls import reverse

from assessments.models import Stage
from tests.assessments.api.rules import API_RULES
from tests.assessments.routes import arguments, routes  # noqa: F401

OWNER, ASSIGNED, ADMINISTRATOR, NOBODY = {"owner"}, {"assessor"}, {"administrator"}, set()
ASSESSORS = {"assessor", "colleague", "administrator"}
INVOLVED = OWNER | ASSESSORS
SIGNED_IN = INVOLVED | {"outsider"}
EVERYONE = SIGNED_IN | {"anonymous"}


def rules(names, get, post, stage=Stage.ISSUED):
    return dict.fromkeys(names.split(), (get, post, stage))


# Who gets past the door with GET and with POST; None where the method is not offered.
RULES = {
    **rules("healthz home", EVERYONE, None),
    **rules("graphs:list graphs:walk graphs:versions graphs:export", EVERYONE, None),
    **rules("guide:home guide:concept guide:tools guide:tool", EVERYONE, None),
    **rules("graphs:add guide:add_video", ADMINISTRATOR, ADMINISTRATOR),
    **rules("guide:remove_video", None, ADMINISTRATOR),
    **rules("accounts:sign_up accounts:sign_in", EVERYONE, EVERYONE),
    **rules("accounts:first_administrator", NOBODY, NOBODY),  # Once there is one.
    **rules("accounts:reset", EVERYONE, EVERYONE),
    **rules(
        "accounts:accept accounts:set_password accounts:finish_sign_up", NOBODY, NOBODY
    ),  # Without the real link.
    **rules("accounts:oidc accounts:oidc_callback", NOBODY, NOBODY),  # Without a provider.
    **rules("accounts:oidc_connect accounts:oidc_disconnect", NOBODY, NOBODY),
    **rules("accounts:ask_to_confirm", None, SIGNED_IN),
    **rules("accounts:confirm", SIGNED_IN, None),
    **rules("accounts:invitations", ADMINISTRATOR, ADMINISTRATOR),
    **rules("accounts:resend accounts:revoke", None, ADMINISTRATOR),
    **rules("accounts:sign_out", None, EVERYONE),
    **rules("accounts:profile accounts:password intake:start", SIGNED_IN, SIGNED_IN),
    **rules("casework:drop", None, SIGNED_IN),
    **rules("casework:next_step", INVOLVED, None),
    **rules("accounts:people", ADMINISTRATOR, None),
    **rules("accounts:person", ADMINISTRATOR, ADMINISTRATOR),
    **rules("casework:queue casework:pre_assessment", ASSESSORS, None),
    **rules("casework:examples casework:take casework:assign", None, ASSESSORS),
    **rules(
        "casework:tasks casework:history intake:request reporting:list reporting:download", INVOLVED, None
    ),
    **rules("machines:list machines:export machines:output", ASSESSORS, None),
    **rules("machines:add machines:machine machines:node machines:accelerator", ASSESSORS, ASSESSORS),
    **rules("machines:retire", None, ASSESSORS),
    **rules("machines:pick casework:follow", None, ASSIGNED),
    **rules("codes:code", INVOLVED, None),
    **rules("codes:compare", INVOLVED, ASSIGNED),
    **rules("codes:pdf", INVOLVED, INVOLVED),
    **rules("intake:reassess", None, INVOLVED),
    **rules("casework:comments", INVOLVED, INVOLVED),
    **rules("casework:correct_comment casework:remove_comment", OWNER, OWNER),  # Its author.
    **rules("editing:preview", None, SIGNED_IN),
    **rules("editing:resend", SIGNED_IN, None),
    **rules("casework:machine casework:checklist casework:outcome", ASSIGNED, ASSIGNED, Stage.SUBMITTED),
    **rules("intake:step intake:delete", OWNER, OWNER, Stage.DRAFT),
    **rules("intake:submit", None, OWNER, Stage.DRAFT),
    **rules("evidence:list evidence:source evidence:download", ASSESSORS, None),
    **rules("evidence:facts evidence:progress evidence:arrival evidence:trace", ASSESSORS, None),
    **rules("evidence:read_again evidence:place", None, ASSIGNED),
    **rules("kits:kit", ASSIGNED, ASSIGNED),
    **rules("evidence:counts evidence:figures evidence:columns walks:question", ASSESSORS, ASSIGNED),
    **rules("evidence:set_aside evidence:mark reporting:issue results:summary", ASSIGNED, ASSIGNED),
    **rules("evidence:upload evidence:paste evidence:restore walks:branches walks:accept", None, ASSIGNED),
    **rules("walks:given", None, ASSIGNED),
    **rules("results:page results:derivation walks:topics walks:summary walks:outcome", ASSESSORS, None),
    **rules("results:method results:choice results:note results:override", None, ASSIGNED),
    **rules("results:withdraw_override results:dismiss results:restore_check", None, ASSIGNED),
    **rules("comparisons:list", SIGNED_IN, None),
    **rules("comparisons:add", SIGNED_IN, SIGNED_IN),
    **rules("comparisons:example", None, SIGNED_IN),
    **rules("comparisons:page", OWNER, OWNER),
    **rules("comparisons:json", OWNER, None),
    **rules("histories:list", SIGNED_IN, None),
    **rules("histories:add", SIGNED_IN, SIGNED_IN),
    **rules("histories:page histories:json", OWNER, None),
    **rules("histories:benchmark histories:replace", OWNER, OWNER),
    **rules("histories:restore", None, OWNER),
    **rules("studies:download", OWNER, None),
    **rules("studies:delete", OWNER, OWNER),
    **rules("studies:retry", None, OWNER),
    **rules("porting:page", ASSESSORS, ASSIGNED),
    **rules("porting:break_even", EVERYONE, None),
    **rules("reporting:page reporting:sources", INVOLVED, None),
    **rules("reporting:preview reporting:markdown", ASSESSORS, None),
    **rules("reporting:draft reporting:retry", None, ASSIGNED),
    **rules("gallery:list gallery:report gallery:download", EVERYONE, None),
    **rules("gallery:publish", OWNER, OWNER),
    **rules("gallery:withdraw", None, OWNER | ASSIGNED | ADMINISTRATOR),
    **rules("deleting:delete", OWNER | ADMINISTRATOR, OWNER | ADMINISTRATOR),
    **rules("deleting:list", ADMINISTRATOR, None),
    **rules("deleting:bring_back", None, ADMINISTRATOR),
    **rules("deleting:erase", ADMINISTRATOR, ADMINISTRATOR),
    **rules("transfer:import", ASSESSORS, ASSESSORS),
    **rules("transfer:export", ASSESSORS, None),
    **rules("transfer:follow", ASSIGNED, ASSIGNED),
    **rules("tokens:list", SIGNED_IN, SIGNED_IN),
    **rules("tokens:revoke", None, OWNER),
    **rules("jobs:overview", ADMINISTRATOR, None),
    **rules("jobs:retry jobs:retry_all", None, ADMINISTRATOR),
}


def test_every_route_has_a_rule():
    assert {name for name, _ in routes()} == RULES.keys() | API_RULES.keys()


def subject_of(name):
    return name.partition(":")[0]


# By subject, because making the arguments takes longer than trying a route.
@pytest.mark.parametrize("subject", sorted({subject_of(name) for name in RULES}))
def test_a_route_lets_in_only_those_it_should(subject, arguments, assessment, request, monkeypatch):  # noqa: F811
    monkeypatch.setattr(FileSystemStorage, "delete", lambda storage, key: None)  # No rollback undoes it.
    sessions = {"anonymous": SimpleCookie()}
    for who in SIGNED_IN:
        client = Client()
        client.force_login(request.getfixturevalue(who))
        sessions[who] = client.cookies
    for name, needed in routes():
        if subject_of(name) == subject:
            get, post, assessment.stage = RULES[name]
            assessment.save(update_fields=["stage"])
            url = reverse(name, kwargs={key: arguments[key] for key in needed})
            for who, (method, allowed) in product(sorted(EVERYONE), (("get", get), ("post", post))):
                response = visit(url, method, sessions[who])
                assert is_as_ruled(response, who, allowed), (name, who, method, response.status_code)


def visit(url, method, cookies):
    """Leaves no trace for the next visitor."""
    client = Client()
    client.cookies = deepcopy(cookies)
    with transaction.atomic():
        response = getattr(client, method)(url, {"subject": "core"})
        transaction.set_rollback(True)
    return response


def is_as_ruled(response, who, allowed):
    to_sign_in = response.get("Location", "").startswith(reverse("accounts:sign_in") + "?next=")
    if who in (allowed or NOBODY):
        return response.status_code < 400 and not to_sign_in
    if who == "anonymous" and allowed:
        return to_sign_in
    return to_sign_in or response.status_code in ((404,) if allowed else (404, 405))
