from django.urls import path

from assessments.issuing.reports import downloads, views, web_page

app_name = "reporting"
urlpatterns = [
    path("", views.report_list, name="list"),
    path("draft/", views.draft, name="draft"),
    path("issue/", views.issue, name="issue"),
    path("preview.html", downloads.preview, name="preview"),
    path("preview.md", downloads.markdown, name="markdown"),
    path("<uuid:report_id>.<slug:extension>", downloads.stored_file, name="download"),
    path("<uuid:report_id>/", web_page.web_page, name="page"),
    path("<uuid:report_id>/sources.csv", downloads.sources, name="sources"),
    path("<uuid:report_id>/retry/", views.retry, name="retry"),
]
