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
    imports,
    knowledge,
    memory,
    operations,
    people,
    personas,
    pictures,
    schema,
    services,
    tasks_and_works,
    turns,
    user_tokens,
)

router = SimpleRouter()
router.register("personas", personas.Personas)
router.register("people", people.People)
router.register("channels", people.Channels)
router.register("attention/fits", attention.Fits)
router.register("turns", turns.Turns)
router.register("confirmations", turns.Confirmations)
router.register("memories", memory.Memories)
router.register("knowledge", knowledge.Knowledge)
router.register("proposals", growth.Proposals)
router.register("operations", operations.Operations)
router.register("connections", connections.Connections)
router.register("accounts", connections.Accounts)
router.register("tasks", tasks_and_works.Tasks)
router.register("works", tasks_and_works.Works)
router.register("stickers", pictures.Stickers)
router.register("appearances", pictures.Appearances)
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
    path("history/file/", imports.HistoryFile.as_view()),
    path("history/imports/", imports.HistoryImports.as_view()),
    path("history/undo/", imports.HistoryUndo.as_view()),
    path("history/estimate/", imports.HistoryEstimate.as_view()),
    path("imports/", imports.Imports.as_view()),
    path("personas/<str:slug>/export/", imports.Export.as_view()),
    path("personas/<str:slug>/avatar/", imports.Avatar.as_view()),
    path("personas/<str:slug>/rewrite/", imports.Rewrite.as_view()),
    path("personas/<str:slug>/lorebooks/", imports.Lorebooks.as_view()),
    path("personas/<str:slug>/lorebooks/<str:name>/", imports.Lorebook.as_view()),
    path("recall/", memory.Recall.as_view()),
    path("forget/", operations.Forget.as_view()),
    path("forget/preview/", operations.ForgetPreview.as_view()),
    path("consolidate/", operations.Consolidate.as_view()),
    path("attention/replay/", attention.Replay.as_view()),
    path("attention/marks/", attention.Marks.as_view()),
    path("attachments/<int:id>/", files.AttachmentContent.as_view()),
    path("mcp-servers/", extensions.McpServers.as_view()),
    path("mcp-servers/<str:name>/check/", extensions.McpCheck.as_view()),
    path("skills/", extensions.Skills.as_view()),
    path("plugins/", extensions.Plugins.as_view()),
    path("speech/", services.SpeechSample.as_view()),
    path("config/", personas.Config.as_view()),
    path("schema/", schema.document, name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="schema"), name="api-docs"),
    *router.urls,
]
