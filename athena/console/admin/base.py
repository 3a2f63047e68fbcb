from collections.abc import Callable, Iterable
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from unfold.admin import ModelAdmin

from personas.errors import AthenaError


class Admin(ModelAdmin):  # type: ignore[misc]
    show_full_result_count = False
    warn_unsaved_form = True

    def act_on(self, request: HttpRequest, rows: Iterable[Any], action: Callable[[Any], object], done: str) -> None:
        for row in rows:
            try:
                action(row)
            except AthenaError as error:
                self.message_user(request, f"{row}: {error}", messages.ERROR)
            else:
                self.message_user(request, f"{row}: {done}")


class KeptAdmin(Admin):
    """Rows that the product makes. An operator neither adds nor deletes them here."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ReadOnlyAdmin(KeptAdmin):
    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class PageAdmin(ReadOnlyAdmin):
    """A row opens as a page of our own, not as a form."""

    def detail_page(self, request: HttpRequest, row: Any) -> HttpResponse:
        raise NotImplementedError

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **options: Any) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        row = self.get_object(request, object_id)
        if row is None:
            raise Http404
        return self.detail_page(request, row)
