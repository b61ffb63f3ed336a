"""A form as it stands in a browser's tab: it keeps what was typed, and can be sent again after Back."""

import tinyhtml5
from django.test import Client


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def opened(user, address, holding):
    client = signed_in(user)
    return Tab(client, client.get(address, follow=True), holding)


class Tab:
    def __init__(self, client, page, holding):
        """`holding` is a field's name or id, or the end of the form's address."""
        self.client, self.holding = client, holding
        forms = tinyhtml5.parse(page.text, namespace_html_elements=False).iter("form")
        form = next(each for each in forms if each.get("method") == "post" and _holds(each, holding))
        here = "?".join(filter(None, [page.request["PATH_INFO"], page.request["QUERY_STRING"]]))
        self.address, self.values = form.get("action") or here, {}
        for name, value in _controls(form):
            self.values.setdefault(name, []).append(value)

    def __getitem__(self, name):
        (value,) = self.values[name]
        return value

    def send(self, typed=(), **more):
        self.values |= dict(typed, **more)
        return self.client.post(self.address, self.values)

    def after(self, response):
        """The same tab, once the form has come back."""
        return Tab(self.client, response, self.holding)


def _holds(form, wanted):
    named = any(wanted in (each.get("name"), each.get("id")) for each in form.iter())
    return named or form.get("action", "").endswith(wanted)


def _controls(form):
    for each in form.iter():
        name, kind = each.get("name"), each.get("type")
        if each.tag == "textarea":
            yield name, (each.text or "").replace("\n", "\r\n")
        elif each.tag == "select":
            yield name, next((o for o in each if "selected" in o.attrib), each[0]).get("value")
        elif kind in ("checkbox", "radio"):
            if "checked" in each.attrib:
                yield name, each.get("value", "on")
        elif each.tag == "input" and kind != "file":
            yield name, each.get("value", "")
