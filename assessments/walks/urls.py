from django.urls import path

from assessments.walks import question_views, views

app_name = "walks"
urlpatterns = [
    path("", views.topics, name="topics"),
    path("<slug:graph_id>/", views.summary, name="summary"),
    path("<slug:graph_id>/accept/", views.accept, name="accept"),
    path("<slug:graph_id>/given/", views.given, name="given"),
    path("<slug:graph_id>/questions/<slug:question_id>/", question_views.question, name="question"),
    path("<slug:graph_id>/questions/<slug:question_id>/branches/", question_views.branches, name="branches"),
    path("<slug:graph_id>/outcomes/<path:outcome_id>/", views.outcome, name="outcome"),
]
