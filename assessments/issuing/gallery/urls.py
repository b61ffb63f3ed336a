from django.urls import path

from assessments.issuing.gallery import consent, views

REPORT = "assessments/<uuid:assessment_id>/reports/<uuid:report_id>/"

app_name = "gallery"
urlpatterns = [
    path("gallery/", views.gallery, name="list"),
    path("gallery/<uuid:publication_id>/", views.report_page, name="report"),
    path("gallery/<uuid:publication_id>/report.<slug:extension>", views.download, name="download"),
    path(REPORT + "publish/", consent.publish, name="publish"),
    path(REPORT + "withdraw/", consent.withdraw, name="withdraw"),
]
