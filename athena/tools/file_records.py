"""A file that she wrote is a memory, with sources and an audience. The operator's files are open."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from django.db import transaction

from athena.core.storage.base import StoredFile
from athena.mind.life.plans import as_hers
from athena.mind.registry import Scene
from athena.tools import workspace
from athena.tools.workspace import Place
from memory import store
from memory.forgetting.erasers import Eraser
from memory.forgetting.plan import ErasurePlan
from memory.models import Memory, WrittenFile
from memory.search.terms import telling_terms


class Files:
    """Her workspace as one scene may see it."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.root = workspace.top_of(scene.persona.slug)
        written = WrittenFile.objects.filter(persona=scene.persona).defer("terms")
        self.visible = {self.root / record.text: record for record in scene.audience().narrow(written)}
        self.hidden = {self.root / path for path in written.values_list("text", flat=True)} - set(self.visible)

    @cached_property
    def contents(self) -> dict[Place, StoredFile]:
        return workspace.contents(self.root)

    def is_hidden(self, folder: Place) -> bool:
        """A folder's name is hidden, if all that it holds is."""
        inside = [each for each in self.contents if each.is_relative_to(folder)]
        return folder != self.root and bool(inside) and all(each in self.hidden for each in inside)

    def record(self, place: Place, content: str) -> None:
        self.record_all({place: content})

    @transaction.atomic
    def record_all(self, contents: Mapping[Place, str], made_from: Sequence[Memory] = ()) -> None:
        for place, content in contents.items():
            path = place.relative_to(self.root).as_posix()
            record = WrittenFile(text=path, terms=sorted(telling_terms(f"{path} {content}")))
            hers = as_hers(self.scene, record)
            store.keep(record, sources=hers["sources"], drawn_from=[*hers["drawn_from"], *made_from])
        for place in contents:  # last, since a new record may draw on the one that it replaces
            self.drop(place)

    def drop(self, place: Place) -> None:
        if place in self.visible:
            store.discard(self.scene.persona.pk, [self.visible[place].pk])


class FileEraser(Eraser):
    def erase(self, plan: ErasurePlan) -> None:
        for slug, path in WrittenFile.objects.filter(pk__in=plan.memories).values_list("persona__slug", "text"):
            root = workspace.top_of(slug)
            workspace.delete(root, root / path)
