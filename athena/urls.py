from django.contrib import admin
from django.urls import include, path, re_path
from django.views.generic import RedirectView

from athena.api.monitors import Metrics, healthz
from athena.api.openai import views as openai

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("healthz", healthz),
    path("metrics", Metrics.as_view()),
    path("api/v1/", include("athena.api.urls")),
    re_path(r"^v1/models/?$", openai.models),
    path("v1/models/<str:slug>", openai.models),
    re_path(r"^v1/chat/completions/?$", openai.completions),
    path("admin/", include("athena.console.urls")),
    path("admin/", admin.site.urls),
]

handler400 = "athena.api.errors.bad_request"
handler404 = "athena.api.errors.not_found"
handler500 = "athena.api.errors.server_error"
