"""What the admin's own pages share."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.text import capfirst
from django_stubs_ext import StrOrPromise
from unfold.admin import ModelAdmin

from athena.console.forms import KeepsSecrets


class Table(ModelAdmin):  # type: ignore[misc]
    """Every operator may look. Changing takes the rights that only a full operator has."""

    about: StrOrPromise  # above the list
    title: StrOrPromise = ""
    when_empty: StrOrPromise = ""
    actions = None
    show_full_result_count = False
    warn_unsaved_form = True
    list_before_template = "console/parts/table_about.html"

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        title = self.title or capfirst(self.opts.verbose_name_plural)
        return super().changelist_view(request, {"title": title} | (extra_context or {}))  # type: ignore[no-any-return]

    def get_form(self, request: HttpRequest, obj: Any = None, **options: Any) -> Any:
        bases = (self.form,) if issubclass(self.form, KeepsSecrets) else (KeepsSecrets, self.form)
        return super().get_form(request, obj, **{"form": type(self.form)(self.form.__name__, bases, {})} | options)

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **options: Any) -> Any:
        context |= {"show_save_and_add_another": False, "show_save_and_continue": False}
        return super().render_change_form(request, context, *args, **options)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        field = super().formfield_for_dbfield(db_field, request, **options)
        if field and db_field.is_relation:
            field.widget = field.widget.widget  # without the links that open the related row in a pop-up
            field.empty_label = "…"
        elif field and db_field.choices and db_field.blank:
            field.choices = [("", "…"), *db_field.choices]
        return field
