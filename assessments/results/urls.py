from django.urls import path

from assessments.results import decision_views, summary_editing, views

app_name = "results"

urlpatterns = [
    path("", views.page, name="page"),
    path("figures/<slug:fact_id>/", views.derivation, name="derivation"),
    path("summary/", summary_editing.edit_summary, name="summary"),
    path("method/", decision_views.method, name="method"),
    path("choice/", decision_views.choice, name="choice"),
    path("note/", decision_views.note, name="note"),
    path("override/", decision_views.override, name="override"),
    path("override/withdraw/", decision_views.withdraw_override, name="withdraw_override"),
    path("check/dismiss/", decision_views.dismiss, name="dismiss"),
    path("check/restore/", decision_views.restore_check, name="restore_check"),
]
