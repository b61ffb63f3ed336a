"""What a button rests on but no field holds, such as the request that an outcome is about."""

import json
from hashlib import sha256

from django.http import HttpRequest


def digest(thing: object) -> str:
    """`{% basis thing %}` puts it in a form."""
    return sha256(json.dumps(thing, sort_keys=True, default=str).encode()).hexdigest()[:16]


def has_changed(request: HttpRequest, thing: object, name: str = "basis") -> bool:
    """Since the page was opened. A sender that does not say what it saw is taken at its word."""
    return request.POST.get(name) not in (None, digest(thing))
