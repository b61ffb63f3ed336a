"""Every route has an access rule here, and is tried against it by every kind of visitor."""

import pytest
from django.db import transaction
from django.test import Client
from django.urls import reverse

from assessments.models import Stage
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
    **rules("accounts:sign_out", None, EVERYONE),
    **rules("accounts:profile accounts:password intake:start", SIGNED_IN, SIGNED_IN),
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
    **rules("machines:pick", None, ASSIGNED),
    **rules("codes:code codes:compare", INVOLVED, None),
    **rules("codes:pdf", INVOLVED, INVOLVED),
    **rules("intake:reassess", None, INVOLVED),
    **rules("casework:comments", INVOLVED, INVOLVED),
    **rules("casework:machine casework:checklist casework:outcome", ASSIGNED, ASSIGNED, Stage.SUBMITTED),
    **rules("intake:step intake:delete", OWNER, OWNER, Stage.DRAFT),
    **rules("intake:submit", None, OWNER, Stage.DRAFT),
    **rules("evidence:list evidence:export evidence:source evidence:download", ASSESSORS, None),
    **rules("evidence:facts evidence:progress evidence:trace", ASSESSORS, None),
    **rules("evidence:read_again", None, ASSIGNED),
    **rules("kits:kit", ASSIGNED, ASSIGNED),
    **rules("evidence:counts evidence:figures evidence:columns walks:question", ASSESSORS, ASSIGNED),
    **rules("evidence:set_aside reporting:issue", ASSIGNED, ASSIGNED),
    **rules("evidence:upload evidence:paste evidence:restore walks:branches walks:accept", None, ASSIGNED),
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
    **rules("reporting:preview reporting:markdown", ASSESSORS, None),
    **rules("reporting:draft reporting:retry", None, ASSIGNED),
}


def test_every_route_has_a_rule():
    assert {name for name, _ in routes()} == set(RULES)


@pytest.mark.parametrize(("name", "needed"), list(routes()), ids=[name for name, _ in routes()])
def test_a_route_lets_in_only_those_it_should(name, needed, arguments, assessment, request):  # noqa: F811
    get, post, assessment.stage = RULES[name]
    assessment.save(update_fields=["stage"])
    url = reverse(name, kwargs={key: arguments[key] for key in needed})
    users = {who: request.getfixturevalue(who) for who in SIGNED_IN}
    for who in sorted(EVERYONE):
        for method, allowed in (("get", get), ("post", post)):
            with transaction.atomic():
                client = Client()
                if who in users:
                    client.force_login(users[who])
                response = getattr(client, method)(url, {"subject": "core"})
                transaction.set_rollback(True)
            to_sign_in = response.get("Location", "").startswith(reverse("accounts:sign_in") + "?next=")
            if who in (allowed or NOBODY):
                assert response.status_code < 400, (who, method)
                assert not to_sign_in, (who, method)
            elif who == "anonymous" and allowed:
                assert to_sign_in, (who, method)
            else:
                refusals = (404,) if allowed else (404, 405)
                assert to_sign_in or response.status_code in refusals, (who, method)
