from django.urls import include, path

from assessments.casework.home import home

ASSESSMENT = "assessments/<uuid:assessment_id>/"

urlpatterns = [
    path("", home, name="home"),
    path("accounts/", include("assessments.accounts.urls")),
    path("accounts/me/tokens/", include("assessments.accounts.tokens.urls")),
    path("api/v1/", include("assessments.api.urls")),
    path("comparisons/", include("assessments.studies.comparisons.urls")),
    path("codes/<uuid:code_id>/", include("assessments.studies.codes.urls")),
    path("forms/", include("assessments.common.editing.urls")),
    path("graphs/", include("assessments.walks.graphs.urls")),
    path("guide/", include("assessments.walks.guide.urls")),
    path("histories/", include("assessments.studies.histories.urls")),
    path("jobs/", include("assessments.operations.urls")),
    path("studies/<uuid:study_id>/", include("assessments.studies.urls")),
    path("", include("assessments.casework.urls")),
    path("", include("assessments.issuing.gallery.urls")),
    path("", include("assessments.casework.intake.urls")),
    path("", include("assessments.machines.urls")),
    path("", include("assessments.machines.porting.urls")),
    path("", include("assessments.issuing.transfer.urls")),
    path("", include("assessments.casework.deleting.urls")),
    path(ASSESSMENT + "evidence/", include("assessments.evidence.urls")),
    path(ASSESSMENT + "kit/", include("assessments.machines.kits.urls")),
    path(ASSESSMENT + "results/", include("assessments.results.urls")),
    path(ASSESSMENT + "walks/", include("assessments.walks.urls")),
    path(ASSESSMENT + "reports/", include("assessments.issuing.reports.urls")),
]
