from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import path

from assessments.accounts import (
    confirming,
    invitation_views,
    passwords,
    people,
    provider_views,
    signing_up,
    views,
)

INVITATION = "people/invitations/<uuid:invitation_id>/"

app_name = "accounts"
urlpatterns = [
    path("sign-up/", signing_up.sign_up, name="sign_up"),
    path("sign-up/<token>/", signing_up.finish, name="finish_sign_up"),
    path("sign-in/", views.SignInView.as_view(), name="sign_in"),
    path("sign-out/", login_not_required(LogoutView.as_view()), name="sign_out"),
    path("first/<token>/", views.first_administrator, name="first_administrator"),
    path("invited/<token>/", invitation_views.accept, name="accept"),
    path("reset/", passwords.ResetView.as_view(), name="reset"),
    path("reset/<uidb64>/<token>/", passwords.SetPasswordView.as_view(), name="set_password"),
    path("oidc/", provider_views.sign_in, name="oidc"),
    path("oidc/callback/", provider_views.callback, name="oidc_callback"),
    path("oidc/connect/", provider_views.connect, name="oidc_connect"),
    path("oidc/disconnect/", provider_views.disconnect, name="oidc_disconnect"),
    path("me/", views.profile, name="profile"),
    path("me/password/", passwords.change, name="password"),
    path("me/confirm/", confirming.ask, name="ask_to_confirm"),
    path("me/confirm/<token>/", confirming.confirm, name="confirm"),
    path("people/", people.people, name="people"),
    path("people/<uuid:user_id>/", people.person, name="person"),
    path("people/invitations/", invitation_views.listing, name="invitations"),
    path(INVITATION + "resend/", invitation_views.resend, name="resend"),
    path(INVITATION + "revoke/", invitation_views.revoke, name="revoke"),
]
