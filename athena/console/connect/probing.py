"""The test button. It tries the form as it stands, saved or not."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from athena.console.connect.endpoints import EndpointForm
from athena.console.pages import number_in, operator_page
from personas.errors import AthenaError
from personas.llm import routing
from personas.llm.models import Endpoint
from personas.llm.probing import Cause, Finding, probe
from personas.llm.secrets import encrypt

_CAUSES = {
    Cause.WORKS: _("It works."),
    Cause.NO_MODEL_CHOSEN: _("The server answers. Now choose a model, and test again."),
    Cause.UNKNOWN_HOST: _("No host has that name. Check the base URL, and this machine's DNS."),
    Cause.CERTIFICATE: _(
        "A secure connection could not be made. Check its certificate, or whether it should be http://."
    ),
    Cause.UNREACHABLE: _("Nothing answers at that address. Check that the server is running, and the port."),
    Cause.TIMEOUT: _("It did not answer in time. It may be overloaded, or blocked on the way."),
    Cause.KEY: _("The API key was refused."),
    Cause.CREDIT: _("The account has no credit left."),
    Cause.RATE: _("The provider is limiting requests. Wait a little, and test again."),
    Cause.MODEL: _("The provider has no model of that name."),
    Cause.ADDRESS: _("There is no OpenAI-compatible API at that address. A base URL usually ends in /v1."),
    Cause.PROVIDER: _("The provider has a fault of its own. Try again later."),
    Cause.BUDGET: _("Today's budget is spent, so no request was made."),
    Cause.OTHER: _("The request was refused."),
}


class TrialForm(EndpointForm):
    class Meta(EndpointForm.Meta):
        fields = ["base_url", "model", "provider", "extra_body", "timeout_seconds"]

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST, instance=Endpoint.objects.filter(pk=number_in(request, "endpoint")).first())
        self.fields["model"].required = self.fields["timeout_seconds"].required = False


@operator_page
@require_POST
def test(request: HttpRequest) -> HttpResponse:
    form = TrialForm(request)
    if not form.is_valid():
        return render(request, "console/connect/finding.html", {"form": form})
    endpoint = form.instance
    endpoint.name, endpoint.has_tools = endpoint.name or "new", True
    endpoint.encrypted_key = encrypt(form.cleaned_data["api_key"]) or endpoint.encrypted_key
    try:
        finding = probe(routing.profile_of(endpoint))
    except AthenaError as error:
        finding = Finding(Cause.OTHER, str(error))
    is_good = finding.cause in (Cause.WORKS, Cause.NO_MODEL_CHOSEN)
    context = {"finding": finding, "words": _CAUSES[finding.cause], "is_good": is_good}
    return render(request, "console/connect/finding.html", context)
