from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from athena.console import audit
from athena.console.pages import operator_page, page, paged


@operator_page
def log(request: HttpRequest) -> HttpResponse:
    found = paged(request, audit.newest_first())
    return page(request, "settings/audit.html", _("Audit log"), page=found, rows=audit.lines_for(found.rows))
