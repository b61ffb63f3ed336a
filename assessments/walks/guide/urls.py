from django.urls import path

from assessments.walks.guide import concept_views, tool_views

app_name = "guide"
urlpatterns = [
    path("", concept_views.home, name="home"),
    path("concepts/<slug:concept_id>/", concept_views.concept, name="concept"),
    path("concepts/<slug:concept_id>/videos/", concept_views.add_video, name="add_video"),
    path("videos/<uuid:video_id>/remove/", concept_views.remove_video, name="remove_video"),
    path("tools/", tool_views.catalogue, name="tools"),
    path("tools/<slug:tool_id>/", tool_views.tool, name="tool"),
]
