from django.urls import path

from assessments.studies.codes import views

app_name = "codes"
urlpatterns = [
    path("", views.code, name="code"),
    path("compare/", views.compare, name="compare"),
    path("compare/pdf/", views.pdf, name="pdf"),
]
