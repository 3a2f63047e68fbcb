"""The test button. It tries the form as it stands, saved or not."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from athena.console.connect.endpoints import EndpointForm
from athena.console.pages import number_in, operator_page
from athena.core.encryption import encrypt
from athena.llm import routing
from athena.llm.connection_test import Diagnosis, Finding, probe
from athena.llm.models import Endpoint
from personas.errors import AthenaError

_CAUSES = {
    Diagnosis.WORKS: _("It works."),
    Diagnosis.NO_MODEL_CHOSEN: _("The server answers. Now choose a model, and test again."),
    Diagnosis.UNKNOWN_HOST: _("No host has that name. Check the base URL, and this machine's DNS."),
    Diagnosis.CERTIFICATE: _(
        "A secure connection could not be made. Check its certificate, or whether it should be http://."
    ),
    Diagnosis.UNREACHABLE: _("Nothing answers at that address. Check that the server is running, and the port."),
    Diagnosis.TIMEOUT: _("It did not answer in time. It may be overloaded, or blocked on the way."),
    Diagnosis.KEY: _("The API key was refused."),
    Diagnosis.CREDIT: _("The account has no credit left."),
    Diagnosis.RATE: _("The provider is limiting requests. Wait a little, and test again."),
    Diagnosis.MODEL: _("The provider has no model of that name."),
    Diagnosis.ADDRESS: _("There is no OpenAI-compatible API at that address. A base URL usually ends in /v1."),
    Diagnosis.PROVIDER: _("The provider has a fault of its own. Try again later."),
    Diagnosis.BUDGET: _("Today's budget is spent, so no request was made."),
    Diagnosis.OTHER: _("The request was refused."),
}


class EndpointTestForm(EndpointForm):
    class Meta(EndpointForm.Meta):
        fields = ["base_url", "model", "provider", "extra_body", "timeout_seconds"]

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST, instance=Endpoint.objects.filter(pk=number_in(request, "endpoint")).first())
        self.fields["model"].required = self.fields["timeout_seconds"].required = False


@operator_page
@require_POST
def test(request: HttpRequest) -> HttpResponse:
    form = EndpointTestForm(request)
    if not form.is_valid():
        return render(request, "console/connect/finding.html", {"form": form})
    endpoint = form.instance
    endpoint.name, endpoint.has_tools = endpoint.name or "new", True
    endpoint.encrypted_key = encrypt(form.cleaned_data["api_key"]) or endpoint.encrypted_key
    try:
        finding = probe(routing.profile_of(endpoint))
    except AthenaError as error:
        finding = Finding(Diagnosis.OTHER, str(error))
    is_good = finding.cause in (Diagnosis.WORKS, Diagnosis.NO_MODEL_CHOSEN)
    context = {"finding": finding, "words": _CAUSES[finding.cause], "is_good": is_good}
    return render(request, "console/connect/finding.html", context)
