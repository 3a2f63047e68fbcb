from django.contrib.admin.models import LogEntry
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from athena.console import audit
from athena.console.pages import operator_page, page, paged


@operator_page
def log(request: HttpRequest) -> HttpResponse:
    found = paged(request, LogEntry.objects.select_related("user").order_by("-pk"))
    rows = [
        (entry, to, *audit.described(entry))
        for entry, to in zip(found.rows, audit.subjects_of(found.rows), strict=True)
    ]
    return page(request, "settings/audit.html", _("Audit log"), page=found, rows=rows)
