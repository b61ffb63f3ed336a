from django.urls import path

from assessments.operations import views

app_name = "jobs"
urlpatterns = [
    path("", views.overview, name="overview"),
    path("retry/", views.retry, name="retry_all"),
    path("<uuid:job_id>/retry/", views.retry, name="retry"),
]
