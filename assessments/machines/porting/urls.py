from django.urls import path

from assessments.machines.porting import views

app_name = "porting"
urlpatterns = [
    path("assessments/<uuid:assessment_id>/porting/", views.page, name="page"),
    path("break-even/", views.calculator, name="break_even"),
]
