"""Every route of the URL table, with addresses and bodies that name things which exist."""

import base64
import json
import re
from dataclasses import dataclass, field, replace
from itertools import product
from urllib.parse import urlencode

from django.contrib.auth.models import User
from django.urls import URLResolver, get_resolver
from django.utils.regex_helper import normalize

from athena.llm import lessons, routing
from athena.llm.models import Lesson, Route
from athena.mind.life.controls import CONTROLS
from athena.mind.models import Turn
from athena.safety.models import Confirmation
from athena.tools.models import DelegatedTask, Work
from athena.upkeep.models import Operation
from channels_app.models import Attachment, Delivery, Message, Token
from memory.models import SoulProposal
from personas.lore_rows import books_of
from tests.support.pictures import picture_of

PICTURE = base64.b64encode(picture_of("blue")).decode()
CHANNEL, PERSON, OTHER_PERSON = "qq:porch", "qq:ann", "qq:bob"


@dataclass(frozen=True)
class Call:
    route: str  # such as "GET /api/v1/turns/{pk}/"
    path: str
    query: dict = field(default_factory=dict)
    body: dict = field(default_factory=dict)

    @property
    def method(self):
        return self.route.split()[0]

    @property
    def names_a_persona(self):
        """By her slug, or by the id of something of hers."""
        return "{" in self.route or "iris" in str([self.query, self.body])

    def in_the_name_of(self, slug):
        """Every slug is changed, and every id stays."""
        query, body = json.loads(json.dumps([self.query, self.body]).replace('"iris"', f'"{slug}"'))
        return replace(self, path=self.path.replace("/iris", f"/{slug}"), query=query | {"persona": slug}, body=body)

    def by(self, client):
        body = "" if self.method in ("GET", "HEAD") else json.dumps(self.body)
        return client.generic(self.method, f"{self.path}?{urlencode(self.query)}", body, "application/json")


def routes(patterns=None, prefix="/"):
    """Each as its methods and a template for str.format."""
    for each in get_resolver().url_patterns if patterns is None else patterns:
        regex = re.sub(r"/\?(\$|\\Z)", "", each.pattern.regex.pattern)
        [(written, _)] = normalize(regex)
        assert written or not regex.strip("^$\\Z"), f"{regex} has no sample address"
        template = prefix + re.sub(r"%\((\w+)\)s", r"{\1}", written)
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, template)
        else:
            yield _methods(each.callback, template), template


def _methods(view, template):
    if not hasattr(view, "cls"):  # a plain view does not say
        return ["GET", "POST"] if template.startswith("/admin/") else ["POST" if "/chat/" in template else "GET"]
    taken = getattr(view, "actions", None) or [name for name in view.cls.http_method_names if hasattr(view.cls, name)]
    return [name.upper() for name in taken if name in view.cls.http_method_names and name not in ("head", "options")]


class Things:
    """One of everything of Iris's, once she has lived a little."""

    def __init__(self, persona, model):
        profile = routing.profile_of(Route.objects.get().endpoint)
        Lesson.objects.bulk_create(lessons.drawn(profile, {"can_see": False}, "It takes no pictures."))
        first = {
            "accounts": persona.accounts,
            "appearances appearance": persona.appearances,
            "attachments picture": Attachment.objects.exclude(content=None).filter(message__channel__platform="qq"),
            "channels live import": persona.channels.filter(external_id="porch"),
            "confirmations": Confirmation.objects,
            "connections platforms": persona.connections,
            "knowledge": persona.documents,
            "lessons": Lesson.objects,
            "memories": persona.memories.filter(kind="episode", is_authored=False),
            "message": Message.objects.exclude(sender=None),
            "mark": (said := Message.objects.filter(channel__external_id="porch", act="").exclude(sender=None)),
            "operations": Operation.objects,
            "outbox": Delivery.objects.filter(message__channel__platform="qq"),
            "people forget": persona.people.exclude(identities=None),
            "proposals": SoulProposal.objects,
            "routes route": Route.objects,
            "stickers": persona.stickers,
            "tasks": DelegatedTask.objects,
            "token": Token.objects,
            "turns": Turn.objects,
            "user": User.objects,
            "works gallery": Work.objects,
        }
        self.ids = {name: rows.earliest("pk").pk for names, rows in first.items() for name in names.split()}
        self.ids |= {"endpoint": Route.objects.get().endpoint_id, "revisions": 1, "endpoints": "main"}
        self.ids |= {"lorebooks": next(iter(books_of(persona))).split("/")[1], "mcp-servers": "notes"}
        self.ids |= {"services": "speech", "memories/add": "fact", "platforms/add": "telegram", "backups": "none.zip"}
        self.ids |= {"sign-in": "made-up", "r": 1, "said": said.earliest("pk").external_id}
        self.samples = _samples(self.ids, model.url)

    def values(self, template, name):
        """What a parameter may be: by its own name, or else by the words before it."""
        fixed = {"slug": ["iris"], "control": list(CONTROLS), "verdict": ["approve", "reject"], "what": ["person"]}
        fixed |= {"app_label": ["personas"], "url": ["nothing"], "issuer": ["made-up"]}
        words = [word for word in template.partition(f"{{{name}}}")[0].split("/") if word and "{" not in word]
        keys = [key for key in ("/".join(words[-2:]), words[-1]) if key in self.ids]
        assert name in fixed or keys, f"Things has no real value for {name} in {template}"
        return fixed.get(name) or [self.ids[keys[0]]]

    def calls(self):
        for methods, template in routes():
            names = re.findall(r"{(\w+)}", template)
            for method, values in product(methods, product(*(self.values(template, name) for name in names))):
                route, path = f"{method} {template}", template.format(**dict(zip(names, values, strict=True)))
                samples = self.samples.get(route.replace("/api/v1/", ""), {})
                for sample in samples if isinstance(samples, list) else [samples]:
                    yield Call(route, path, **{"query" if method == "GET" else "body": sample})


def _samples(ids, stand_in):
    """What a route needs in its body or, for GET, in its query."""
    her, here = {"persona": "iris"}, {"persona": "iris", "channel": CHANNEL}
    line = {"id": "past", "speaker": "ann", "time": "2024-05-01T12:00:00", "text": "Hello"}
    soul = {"name": "soul.md", "content": base64.b64encode(b"I am new.").decode()}
    log = {"name": "log.jsonl", "content": base64.b64encode(json.dumps(line).encode()).decode()}
    endpoint = {"name": "spare", "base_url": stand_in, "model": "scripted", "api_key": "key"}
    forgettings = [here | {"whole_channel": True}, her | {"person": PERSON}, her | {"memories": [ids["memories"]]}]
    return {
        "GET history/estimate/": here,
        "GET history/imports/": her,
        "GET memories/": [{}, here, {"person": ids["people"]}],
        "GET memories/status/": here,
        "GET outbox/": {"platform": "qq"},
        "GET turns/": [{}, {"channel": CHANNEL}],
        "PATCH channels/{pk}/": {"privacy": "open"},
        "PATCH config/": {"max_bubbles": 2},
        "PATCH connections/{pk}/": {"renew": True},
        "PATCH personas/{slug}/": {"files": {"soul.md": "I am changed."}},
        "PATCH stickers/{pk}/": {"description": "changed"},
        "POST /v1/chat/completions": {"model": "iris", "messages": [{"role": "user", "content": "Hello"}]},
        "POST accounts/": her | {"site": "forum", "handle": "new"},
        "POST appearances/": her | {"description": "tall"},
        "POST attention/marks/": here | {"id": ids["said"], "is_for_her": True},
        "POST attention/replay/": her | {"names": ["bob"], "messages": [line]},
        "POST connections/": her | {"adapter": "onebot11", "platform": "new"},
        "POST connections/{pk}/admissions/": {"kind": "group", "subject": "8", "state": "approved"},
        "POST connections/{pk}/admissions/remove/": {"kind": "group", "subject": "7"},
        "POST connections/{pk}/answer/": {"answer": "1234"},
        "POST consolidate/": here,
        "POST endpoints/": endpoint,
        "POST forget/": forgettings,
        "POST forget/preview/": forgettings,
        "POST history/": here | {"kind": "group", "messages": [line]},
        "POST history/file/": here | log | {"kind": "group"},
        "POST history/undo/": her | {"target": "qq:old0", "preview": True},
        "POST imports/": {"slug": "iris", "replace": True, "files": [soul]},
        "POST knowledge/": her | {"name": "Hives", "text": "Bees like it dry."},
        "POST members/": here | {"joined": ["cat"], "left": ["ann"]},
        "POST memories/": [
            her | {"changes": {"let_go": [ids["memories"]]}},
            her | {"changes": {"episodes": [{"summary": "New", "replaces": [ids["memories"]]}]}},
        ],
        "POST messages/": here | {"kind": "group", "id": "new", "sender": {"id": "ann"}, "text": "Hello"},
        "POST outbox/{id}/receipt/": {"status": "delivered"},
        "POST people/": her | {"identity": PERSON, "role": "owner"},
        "POST people/link/": her | {"identity": PERSON, "same_as": OTHER_PERSON},
        "POST people/unlink/": her | {"identity": "irc:ann"},
        "POST personas/": {"slug": "wren", "files": {"soul.md": "I am Wren."}},
        "POST recall/": here | {"query": "bees"},
        "POST routes/": her | {"task": "reply", "endpoint": "main"},
        "POST speech/": her | {"text": "Hello"},
        "POST stickers/": her | {"description": "blue", "content": PICTURE},
        "POST stimuli/": here | {"kind": "doorbell", "text": "Ring"},
        "POST switches/": here | {"subject": "skill:skill0", "is_on": False},
        "POST user-tokens/": her | {"user": "ann"},
        "POST works/": her | {"prompt": "a hive"},
        "POST works/{pk}/send/": {"channel": CHANNEL},
        "PUT endpoints/{name}/": endpoint,
    }
