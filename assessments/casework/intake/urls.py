from django.urls import path

from assessments.casework.intake import views

REQUEST = "assessments/<uuid:assessment_id>/request/"

app_name = "intake"
urlpatterns = [
    path("assessments/new/", views.start, name="start"),
    path(REQUEST, views.check, name="request"),
    path(REQUEST + "submit/", views.submit, name="submit"),
    path(REQUEST + "reassess/", views.reassess, name="reassess"),
    path(REQUEST + "delete/", views.delete, name="delete"),
    path(REQUEST + "steps/<slug:slug>/", views.step, name="step"),
]
