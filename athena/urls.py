from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from athena.api.health import healthz

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("healthz", healthz),
    path("api/v1/", include("athena.api.urls")),
    path("admin/", include("athena.console.urls")),
    path("admin/", admin.site.urls),
]

handler400 = "athena.api.errors.bad_request"
handler404 = "athena.api.errors.not_found"
handler500 = "athena.api.errors.server_error"
