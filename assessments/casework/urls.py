from django.urls import path

from assessments.casework import comments, home, pre_assessment, queue, views

ONE = "assessments/<uuid:assessment_id>/"

app_name = "casework"
urlpatterns = [
    path("assessments/", queue.queue, name="queue"),
    path("assessments/drop/", home.drop, name="drop"),
    path("assessments/examples/", queue.examples, name="examples"),
    path(ONE, views.tasks, name="tasks"),
    path(ONE + "next-step/", views.next_step, name="next_step"),
    path(ONE + "take/", views.take, name="take"),
    path(ONE + "follow/", views.follow, name="follow"),
    path(ONE + "assign/", views.assign, name="assign"),
    path(ONE + "comments/", comments.comments, name="comments"),
    path(ONE + "comments/<uuid:comment_id>/", comments.correct, name="correct_comment"),
    path(ONE + "comments/<uuid:comment_id>/remove/", comments.remove, name="remove_comment"),
    path(ONE + "history/", views.history, name="history"),
    path(ONE + "pre-assessment/", pre_assessment.summary, name="pre_assessment"),
    path(ONE + "pre-assessment/machine/", pre_assessment.machine, name="machine"),
    path(ONE + "pre-assessment/checklist/", pre_assessment.checklist, name="checklist"),
    path(ONE + "pre-assessment/outcome/", pre_assessment.outcome, name="outcome"),
]
