"""The ways in which people can get into this site."""

from django import template
from django.conf import settings

from assessments.accounts import letters

register = template.Library()


@register.simple_tag
def sign_up_is_open() -> bool:
    return settings.SIGN_UP_IS_OPEN


@register.simple_tag
def provider_name() -> str:
    """Empty where there is no OpenID Connect provider."""
    return settings.OIDC_NAME if settings.OIDC_ISSUER else ""


@register.simple_tag
def mail_is_sent() -> bool:
    return letters.reach_people()
