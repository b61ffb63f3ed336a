from django.urls import path

from assessments.casework.deleting import views

app_name = "deleting"
urlpatterns = [path("", views.delete, name="delete")]
