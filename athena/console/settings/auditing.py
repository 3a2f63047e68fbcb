from django.contrib.admin.models import LogEntry
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from athena.console import audit
from athena.console.pages import operator_page, page, paged


@operator_page
def log(request: HttpRequest) -> HttpResponse:
    found = paged(request, LogEntry.objects.select_related("user").order_by("-pk"))
    rows = [(entry, *audit.described(entry)) for entry in found.rows]
    return page(request, "settings/audit.html", _("Audit log"), page=found, rows=rows)
