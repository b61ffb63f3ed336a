from django.urls import path

from assessments.machines.kits import views

app_name = "kits"

urlpatterns = [path("", views.kit, name="kit")]
