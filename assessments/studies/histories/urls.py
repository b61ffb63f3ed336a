from django.urls import path

from assessments.studies.histories import views

app_name = "histories"
urlpatterns = [
    path("", views.history_list, name="list"),
    path("add/", views.add, name="add"),
    path("<uuid:history_id>/", views.page, name="page"),
    path("<uuid:history_id>/benchmark/", views.benchmark, name="benchmark"),
    path("<uuid:history_id>/replace/", views.replace, name="replace"),
    path("<uuid:history_id>/restore/", views.restore, name="restore"),
    path("<uuid:history_id>/history.json", views.download, name="json"),
]
