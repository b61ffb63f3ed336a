from django.urls import path

from assessments.issuing.transfer import views

app_name = "transfer"
ASSESSMENT = "assessments/<uuid:assessment_id>/"

urlpatterns = [
    path("import/", views.import_page, name="import"),
    path(ASSESSMENT + "export/", views.export, name="export"),
    path(ASSESSMENT + "follow-site/", views.follow, name="follow"),
]
