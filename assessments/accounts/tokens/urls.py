from django.urls import path

from assessments.accounts.tokens import views

app_name = "tokens"
urlpatterns = [
    path("", views.token_list, name="list"),
    path("<uuid:token_id>/revoke/", views.revoke, name="revoke"),
]
