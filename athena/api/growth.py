"""Her proposals for her own soul."""

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from athena.api.access import access_of, within_reach
from athena.api.schema import BY_PERSONA
from memory import growth
from memory.models import SoulProposal


class ProposalSerializer(serializers.ModelSerializer[SoulProposal]):
    persona = serializers.CharField(source="persona.slug")
    diff = serializers.SerializerMethodField()

    class Meta:
        model = SoulProposal
        fields = ["id", "persona", "reason", "diff", "state", "decided_by", "created_at"]

    def get_diff(self, proposal: SoulProposal) -> str:
        return growth.diff_of(proposal)


@extend_schema_view(list=extend_schema(parameters=[BY_PERSONA]))
class Proposals(viewsets.ReadOnlyModelViewSet[SoulProposal]):
    queryset = SoulProposal.objects.select_related("persona")
    serializer_class = ProposalSerializer
    lookup_url_kwarg = "id"

    def get_queryset(self) -> QuerySet[SoulProposal]:
        return within_reach(self.request, super().get_queryset())

    @extend_schema(request=None, parameters=[OpenApiParameter("verdict", location="path", enum=["approve", "reject"])])
    @action(detail=True, methods=["post"], url_path="(?P<verdict>approve|reject)")
    def decide(self, request: Request, id: str, verdict: str) -> Response:
        """Approving makes a revision of her soul, which is then shown in every chat."""
        proposal = self.get_object()
        growth.decide(proposal, approve=verdict == "approve", by=access_of(request).name)
        return Response(ProposalSerializer(proposal).data)
