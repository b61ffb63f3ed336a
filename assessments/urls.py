from django.urls import include, path

from assessments.casework.home import home

ASSESSMENT = "assessments/<uuid:assessment_id>/"

urlpatterns = [
    path("", home, name="home"),
    path("accounts/", include("assessments.accounts.urls")),
    path("accounts/me/tokens/", include("assessments.tokens.urls")),
    path("api/v1/", include("assessments.api.urls")),
    path("comparisons/", include("assessments.comparisons.urls")),
    path("codes/<uuid:code_id>/", include("assessments.codes.urls")),
    path("graphs/", include("assessments.graphs.urls")),
    path("guide/", include("assessments.guide.urls")),
    path("histories/", include("assessments.histories.urls")),
    path("jobs/", include("assessments.jobs.urls")),
    path("studies/<uuid:study_id>/", include("assessments.studies.urls")),
    path("", include("assessments.casework.urls")),
    path("", include("assessments.gallery.urls")),
    path("", include("assessments.intake.urls")),
    path("", include("assessments.machines.urls")),
    path("", include("assessments.porting.urls")),
    path("", include("assessments.transfer.urls")),
    path(ASSESSMENT + "delete/", include("assessments.deleting.urls")),
    path(ASSESSMENT + "evidence/", include("assessments.evidence.urls")),
    path(ASSESSMENT + "kit/", include("assessments.kits.urls")),
    path(ASSESSMENT + "results/", include("assessments.results.urls")),
    path(ASSESSMENT + "walks/", include("assessments.walks.urls")),
    path(ASSESSMENT + "reports/", include("assessments.reporting.urls")),
]
