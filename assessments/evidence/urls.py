from django.urls import path

from assessments.evidence import count_views, file_views, marking_views, views, workloads

app_name = "evidence"
FILE = "files/<slug:checksum>/"

urlpatterns = [
    path("", views.evidence_list, name="list"),
    path("upload/", views.upload, name="upload"),
    path("paste/", views.paste, name="paste"),
    path("figures/", views.figures, name="figures"),
    path("counts/", count_views.counts, name="counts"),
    path("workloads/", workloads.place, name="place"),
    path("progress/", views.progress, name="progress"),
    path("arrival/", views.arrival, name="arrival"),
    path(FILE, file_views.source, name="source"),
    path(FILE + "figures/", file_views.facts, name="facts"),
    path(FILE + "trace/", file_views.trace, name="trace"),
    path(FILE + "read-again/", file_views.read_again, name="read_again"),
    path(FILE + "download/", file_views.download, name="download"),
    path(FILE + "columns/", file_views.columns, name="columns"),
    path(FILE + "mark/", marking_views.mark, name="mark"),
    path(FILE + "set-aside/", file_views.set_aside, name="set_aside"),
    path(FILE + "restore/", file_views.restore, name="restore"),
]
