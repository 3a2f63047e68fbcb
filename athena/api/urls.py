from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import SimpleRouter

from athena.api import adapters, attention, connections, endpoints, growth, memory, operations, people, personas, turns

router = SimpleRouter()
router.register("personas", personas.Personas)
router.register("people", people.People)
router.register("channels", people.Channels)
router.register("turns", turns.Turns)
router.register("confirmations", turns.Confirmations)
router.register("memories", memory.Memories)
router.register("proposals", growth.Proposals)
router.register("operations", operations.Operations)
router.register("connections", connections.Connections)
router.register("accounts", connections.Accounts)
router.register("endpoints", endpoints.Endpoints)
router.register("routes", endpoints.Routes)

urlpatterns = [
    path("messages/", adapters.Messages.as_view()),
    path("members/", adapters.Members.as_view()),
    path("stimuli/", adapters.Stimuli.as_view()),
    path("outbox/", adapters.Outbox.as_view()),
    path("outbox/<str:id>/receipt/", adapters.Receipt.as_view()),
    path("history/", operations.History.as_view()),
    path("recall/", memory.Recall.as_view()),
    path("forget/", operations.Forget.as_view()),
    path("forget/preview/", operations.ForgetPreview.as_view()),
    path("consolidate/", operations.Consolidate.as_view()),
    path("attention/replay/", attention.Replay.as_view()),
    path("config/", personas.Config.as_view()),
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="schema"), name="api-docs"),
    *router.urls,
]
