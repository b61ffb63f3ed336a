from django.urls import path

from assessments.studies.comparisons import views

app_name = "comparisons"
urlpatterns = [
    path("", views.listing, name="list"),
    path("new/", views.add, name="add"),
    path("example/", views.example, name="example"),
    path("<uuid:study_id>/", views.page, name="page"),
    path("<uuid:study_id>/comparison.json", views.download, name="json"),
]
