from django.urls import path
from django.views.generic import TemplateView

urlpatterns = [path("api/docs/", TemplateView.as_view(template_name="public/api_docs.html"), name="api_docs")]
