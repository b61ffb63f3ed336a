from django.urls import path

from assessments.casework.deleting import views

DELETED = "assessments/deleted/"

app_name = "deleting"
urlpatterns = [
    path("assessments/<uuid:assessment_id>/delete/", views.delete, name="delete"),
    path(DELETED, views.listing, name="list"),
    path(DELETED + "<uuid:deleted_id>/bring-back/", views.bring_back, name="bring_back"),
    path(DELETED + "<uuid:deleted_id>/erase/", views.erase, name="erase"),
]
