from django.urls import path

from assessments.deleting import views

app_name = "deleting"
urlpatterns = [path("", views.delete, name="delete")]
