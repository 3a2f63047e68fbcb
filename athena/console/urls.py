from django.urls import include, path, register_converter
from django.urls.converters import IntConverter
from django.views.i18n import set_language

from athena.console import sign_in, start
from athena.console.connect import (
    accounts,
    admissions,
    channels,
    connection_test,
    evaluation,
    extensions,
    lessons,
    platforms,
    roles,
    services,
)
from athena.console.create import (
    appearance,
    editor,
    gallery,
    imports,
    new,
    proposals,
    rehearsal,
    revisions,
    stickers,
    voice,
)
from athena.console.memory import forgetting, graph, history_import, memory_forms, memory_pages, people, search, work
from athena.console.settings import backups, operators, options, prompt, safety, validation_page
from athena.console.together import attention, chat, live, now, tasks, turns, usage


class Id(IntConverter):
    regex = "[0-9]{1,18}"  # no more than the database can compare


register_converter(Id, "id")
app_name = "console"

# A page stands under its tab's address, which is how navigation.py knows the tab.
_hers = [
    path("evaluation/", evaluation.evaluation, name="evaluation"),
    path("", now.now, name="now"),
    path("control/", now.control, name="control"),
    path("confirmations/<id:pk>/", now.decide, name="decide"),
    path("chat/", chat.private, name="chat"),
    path("group/", chat.group, name="group-chat"),
    path("live/", live.everywhere, name="live"),
    path("live/<id:pk>/", live.channel, name="watch"),
    path("live/message/<id:pk>/", live.message, name="message"),
    path("live/picture/<id:pk>/", live.picture, name="picture"),
    path("attention/", attention.listing, name="attention"),
    path("attention/mark/<id:pk>/", attention.mark, name="mark"),
    path("turns/", turns.listing, name="turns"),
    path("turns/<id:pk>/", turns.inspector, name="turn"),
    path("turns/<id:pk>/retry/", turns.retry, name="retry"),
    path("tasks/", tasks.listing, name="tasks"),
    path("tasks/<id:pk>/", tasks.task, name="task"),
    path("usage/", usage.usage, name="usage"),
    path("timeline/", memory_pages.timeline, name="timeline"),
    path("deep/", memory_pages.deep, name="deep"),
    path("diary/", memory_pages.diary, name="diary"),
    path("memories/", memory_pages.everything, name="memories"),
    path("memories/add/<str:kind>/", memory_forms.add, name="add-memory"),
    path("memories/<id:pk>/", memory_pages.detail, name="memory"),
    path("memories/<id:pk>/correct/", memory_forms.correct, name="correct"),
    path("memories/forget/<str:what>/<id:pk>/", forgetting.forget, name="forget"),
    path("people/", people.listing, name="people"),
    path("people/<id:pk>/", people.person, name="person"),
    path("relationships/", graph.graph, name="graph"),
    path("search/", search.search, name="search"),
    path("import/", history_import.history, name="import-history"),
    path("import/<id:pk>/", history_import.consolidate, name="estimate"),
    path("work/", work.work, name="work"),
    path("platforms/", platforms.listing, name="connections"),
    path("platforms/add/<str:adapter>/", platforms.add, name="connect"),
    path("platforms/<id:pk>/", platforms.connection, name="connection"),
    path("platforms/<id:pk>/act/", platforms.act, name="connection-act"),
    path("platforms/<id:pk>/chats/", admissions.listing, name="admissions"),
    path("accounts/", accounts.accounts, name="accounts"),
    path("mcp/", extensions.mcp, name="mcp"),
    path("skills/", extensions.skills, name="skills"),
    path("plugins/", extensions.plugins, name="plugins"),
    path("services/", services.listing, name="services"),
    path("services/<str:kind>/", services.service, name="service"),
    path("channels/", channels.listing, name="channels"),
    path("channels/<id:pk>/", channels.channel, name="channel"),
    path("roles/", roles.roles, name="roles"),
    path("edit/", editor.editor, name="editor"),
    path("edit/check/", editor.check, name="check"),
    path("edit/rehearse/", rehearsal.rehearse, name="rehearse"),
    path("edit/rewrite/", imports.rewrite, name="rewrite"),
    path("lorebooks/", imports.lore, name="lore"),
    path("export/", imports.sharing, name="sharing"),
    path("export/file/", imports.export, name="export"),
    path("export/avatar/", imports.avatar, name="avatar"),
    path("edit/delete/", new.delete, name="delete"),
    path("revisions/", revisions.listing, name="revisions"),
    path("revisions/<id:number>/", revisions.revision, name="revision"),
    path("proposals/", proposals.proposals, name="proposals"),
    path("voice/", voice.voice, name="voice"),
    path("stickers/", stickers.library, name="stickers"),
    path("stickers/<id:pk>/", stickers.content, name="sticker"),
    path("appearance/", appearance.profile, name="appearance"),
    path("appearance/<id:pk>/", appearance.reference, name="reference"),
    path("gallery/", gallery.listing, name="gallery"),
    path("gallery/<id:pk>/", gallery.work, name="gallery-work"),
    path("gallery/<id:pk>/content/", gallery.content, name="work-content"),
    path("tools/", options.tools, name="tools"),
    path("behaviour/", options.behaviour, name="behaviour"),
    path("prompt/", prompt.prompt, name="prompt"),
    path("capacities/", options.capacities, name="capacities"),
    path("budgets/", options.budgets, name="budgets"),
    path("retention/", options.retention, name="retention"),
    path("safety/", safety.safety, name="safety"),
]

urlpatterns = [
    path("", start.home, name="home"),
    path("start/", start.start, name="start"),
    path("start/nearby/", start.nearby, name="nearby"),
    path("sign-in/<str:secret>", sign_in.sign_in, name="sign-in"),
    path("language/", set_language, name="language"),
    path("new/", new.new, name="new"),
    path("new/import/", imports.import_, name="import"),
    path("test-endpoint/", connection_test.test, name="test-endpoint"),
    path("lessons/<id:pk>/forget/", lessons.forget, name="forget-lesson"),
    path("audit/", operators.audit_log, name="audit"),
    path("backups/", backups.listing, name="backups"),
    path("backups/take/", backups.take, name="take-backup"),
    path("backups/upload/", backups.upload, name="upload-backup"),
    path("backups/recover/", backups.recover, name="recover"),
    path("backups/<str:name>/", backups.backup, name="backup"),
    path("validation/", validation_page.validation, name="validation"),
    path("p/<str:slug>/", include(_hers)),
]
