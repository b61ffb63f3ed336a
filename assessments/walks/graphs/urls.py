from django.urls import path

from assessments.walks.graphs import editing, views

app_name = "graphs"
urlpatterns = [
    path("", views.graphs, name="list"),
    path("add/", editing.add, name="add"),
    path("<slug:graph_id>/", views.walk, name="walk"),
    path("<slug:graph_id>/versions/", views.versions, name="versions"),
    path("<slug:graph_id>/versions/<int:version>.<slug:file_type>", views.export, name="export"),
]
