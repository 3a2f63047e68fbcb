"""Taking, keeping and restoring backups. They are of the whole installation, so these pages name no persona."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_POST

from athena.console import audit
from athena.console.pages import attempt, number_in, operator_page, page, submitted
from athena.console.settings.options import SCHEDULE, OptionsForm, inherits_again, save
from athena.core.phrases import phrase, translated
from athena.home import Home
from athena.upkeep import backup_schedule, chores
from athena.upkeep.backups import archive, backup_folder, console_restore, creation, restoration
from athena.upkeep.models import Chore
from channels_app.models import Message
from personas.errors import AthenaError, Invalid, InvalidFile
from personas.models import Presence

PIECE = 1 << 20
_OCCASIONS = {
    backup_folder.MANUAL: _("Taken here"),
    backup_folder.UPLOADED: _("Uploaded"),
    backup_folder.SCHEDULED: _("Scheduled"),
    backup_folder.BEFORE_RESTORE: _("Before a restore"),
    backup_folder.BEFORE_MIGRATION: _("Before an upgrade"),
}


@dataclass
class BackupRow:
    file: backup_folder.BackupFile
    manifest: archive.Manifest | None = None
    problem: str = ""

    @property
    def occasion(self) -> object:
        return _OCCASIONS.get(self.file.occasion, "")

    @property
    def time(self) -> datetime:
        return self.manifest.created_at if self.manifest else datetime.fromtimestamp(self.file.modified, UTC)


@operator_page
def listing(request: HttpRequest) -> HttpResponse:
    form = OptionsForm(SCHEDULE, None, None, submitted(request))
    if inherits_again(request, None) or (form.is_valid() and save(request, None, form.changed_options(), form)):
        return _back()
    shelved = backup_folder.listed()
    return page(
        request,
        "settings/backups.html",
        _("Backups"),
        form=form,
        backups=list(map(_described, shelved)),
        size=sum(each.size for each in shelved),
        chore=chores.latest(Chore.Kind.BACKUP),
        due=backup_schedule.next_due(),
        restore=console_restore.last(_home()),
        paused=Presence.objects.filter(timers_are_paused=True).select_related("persona"),
    )


@operator_page
@require_POST
def take(request: HttpRequest) -> HttpResponse:
    chore = Chore(kind=Chore.Kind.BACKUP, with_secrets="with_secrets" in request.POST)
    done = (
        gettext_noop("Asked for a backup with secrets.") if chore.with_secrets else gettext_noop("Asked for a backup.")
    )
    attempt(request, lambda: chores.start(chore) and None, done)
    return _back()


@operator_page
@require_POST
def upload(request: HttpRequest) -> HttpResponse:
    """backups.js sends a file piece by piece. With no script, a small one comes whole."""
    piece, upload = request.FILES.get("chosen"), request.POST.get("upload")
    name, is_scripted = str(piece.name if piece else ""), upload is not None
    try:
        if piece is None:
            raise Invalid(phrase("Choose a file."))
        backup_folder.add_piece(upload := upload or secrets.token_hex(8), number_in(request, "offset"), piece.chunks())
    except AthenaError as error:
        messages.error(request, translated(str(error)))
    else:
        if "more" in request.POST:
            return HttpResponse(status=202)
        attempt(
            request, lambda: backup_folder.finish_upload(upload, name), gettext_noop("Uploaded a backup."), detail=name
        )
    return HttpResponse(status=204) if is_scripted else _back()


@operator_page
def backup(request: HttpRequest, name: str) -> HttpResponse:
    """The preview. Whatever reads or changes the file is a POST, which a read-only operator cannot make."""
    found = _described(backup_folder.find(name))
    if request.method == "POST":
        return _act(request, found)
    return page(
        request,
        "settings/backup.html",
        _("Backup"),
        backup=found,
        present=creation.present_contents(),
        said_since=Message.objects.filter(received_at__gt=found.time).count(),
        files=sum(name != creation.SQL for name in found.manifest.files) if found.manifest else 0,
    )


@operator_page
@require_POST
def recover(request: HttpRequest) -> HttpResponse:
    _attend(request, None, gettext_noop("Asked for a recovery."))
    return _back()


def _act(request: HttpRequest, found: BackupRow) -> HttpResponse:
    file = found.file
    if "download" in request.POST:
        audit.record(request, None, gettext_noop("Downloaded a backup."), file.name)
        return _download(file)
    if "delete" in request.POST:
        attempt(request, lambda: file.path.unlink(missing_ok=True), gettext_noop("Deleted a backup."), detail=file.name)
        return _back()
    if found.problem or "sure" not in request.POST:
        messages.error(request, translated(found.problem) or _("Nothing was changed. Tick the box to restore it."))
    elif _attend(request, file.path, gettext_noop("Asked for a restore.")):
        return _back()
    return redirect(request.path)


def _attend(request: HttpRequest, file: Path | None, done: str) -> bool:
    def begin() -> None:
        with suppress(AthenaError):  # someone else was a moment earlier, and the page shows theirs
            console_restore.begin(_home(), operator=request.user.get_username(), file=file)

    def ask() -> None:
        console_restore.check_possible(_home())
        transaction.on_commit(begin)  # after the audit entry, so that the restore carries it over

    return attempt(request, ask, done, detail=file.name if file else "")


def _download(file: backup_folder.BackupFile) -> HttpResponse:
    def piece_at(offset: int) -> bytes:
        """Opened each time: nobody closes what a caller who hangs up leaves open."""
        with file.path.open("rb") as opened:
            opened.seek(offset)
            return opened.read(PIECE)

    async def pieces() -> AsyncIterator[bytes]:
        """Under ASGI, Django reads any other kind of iterator into memory whole."""
        for offset in range(0, file.size, PIECE):
            yield await asyncio.to_thread(piece_at, offset)

    headers = {"Content-Length": file.size, "Content-Disposition": content_disposition_header(True, file.name)}
    return StreamingHttpResponse(pieces(), "application/zip", headers=headers)  # type: ignore[return-value]


def _described(file: backup_folder.BackupFile) -> BackupRow:
    found = BackupRow(file)
    try:
        found.manifest = archive.manifest_of(file.path)
        restoration.check_restorable(found.manifest, file.name)
    except InvalidFile as error:
        found.problem = str(error)
    except OSError as error:
        found.problem = f"{file.name}: {error.strerror}."
    return found


def _home() -> Home:
    return Home(Path(settings.ATHENA_HOME), Path(settings.ATHENA_CACHE))


def _back() -> HttpResponse:
    return redirect("console:backups")
