from django.urls import include, path

from perfclinic_site.faults import server_error
from perfclinic_site.health import healthz

handler500 = server_error
urlpatterns = [path("healthz", healthz, name="healthz"), path("", include("assessments.urls"))]
