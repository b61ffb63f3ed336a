from django.urls import path

from assessments.common.editing import held, preview

app_name = "editing"
urlpatterns = [
    path("preview/", preview.preview, name="preview"),
    path("resend/", held.resend, name="resend"),
]
