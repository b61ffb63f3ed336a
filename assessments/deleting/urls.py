from django.urls import URLPattern

app_name = "deleting"
urlpatterns: list[URLPattern] = []
