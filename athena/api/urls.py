from django.urls import path
from drf_spectacular.views import SpectacularSwaggerSplitView
from rest_framework.routers import SimpleRouter

from athena.api import (
    adapters,
    attention,
    connections,
    endpoints,
    extensions,
    files,
    growth,
    jobs,
    looks,
    memory,
    moving,
    operations,
    people,
    personas,
    schema,
    services,
    turns,
    user_tokens,
)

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
router.register("tasks", jobs.Tasks)
router.register("works", jobs.Works)
router.register("stickers", looks.Stickers)
router.register("appearances", looks.Appearances)
router.register("switches", extensions.Switches)
router.register("services", services.Services, basename="service")
router.register("endpoints", endpoints.Endpoints)
router.register("routes", endpoints.Routes)

urlpatterns = [
    path("messages/", adapters.Messages.as_view()),
    path("members/", adapters.Members.as_view()),
    path("stimuli/", adapters.Stimuli.as_view()),
    path("outbox/", adapters.Outbox.as_view()),
    path("outbox/<str:id>/receipt/", adapters.Receipt.as_view()),
    path("user-tokens/", user_tokens.UserTokens.as_view()),
    path("history/", operations.History.as_view()),
    path("history/file/", moving.HistoryFile.as_view()),
    path("history/estimate/", moving.HistoryEstimate.as_view()),
    path("imports/", moving.Imports.as_view()),
    path("personas/<str:slug>/export/", moving.Export.as_view()),
    path("personas/<str:slug>/avatar/", moving.Avatar.as_view()),
    path("personas/<str:slug>/rewrite/", moving.Rewrite.as_view()),
    path("personas/<str:slug>/lorebooks/", moving.Lorebooks.as_view()),
    path("personas/<str:slug>/lorebooks/<str:name>/", moving.Lorebook.as_view()),
    path("recall/", memory.Recall.as_view()),
    path("forget/", operations.Forget.as_view()),
    path("forget/preview/", operations.ForgetPreview.as_view()),
    path("consolidate/", operations.Consolidate.as_view()),
    path("attention/replay/", attention.Replay.as_view()),
    path("attachments/<int:id>/", files.AttachmentContent.as_view()),
    path("mcp-servers/", extensions.McpServers.as_view()),
    path("mcp-servers/<str:name>/check/", extensions.McpCheck.as_view()),
    path("skills/", extensions.Skills.as_view()),
    path("plugins/", extensions.Plugins.as_view()),
    path("speech/", services.Speech.as_view()),
    path("config/", personas.Config.as_view()),
    path("schema/", schema.document, name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="schema"), name="api-docs"),
    *router.urls,
]
