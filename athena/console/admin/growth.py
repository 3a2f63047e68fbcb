"""How she changes: her proposals for her soul, and her mood."""

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from athena.console.admin.base import PageAdmin, ReadOnlyAdmin
from athena.console.pages import page
from athena.mind.models import MoodChange
from memory import growth
from memory.models import SoulProposal
from personas import mood


@admin.register(SoulProposal)
class SoulProposalAdmin(PageAdmin):
    list_display = ["reason", "persona", "state", "created_at"]
    list_filter = ["state", "persona"]
    list_select_related = ["persona"]
    ordering = ["-pk"]

    def detail_page(self, request: HttpRequest, proposal: SoulProposal) -> HttpResponse:
        if request.method == "POST" and request.user.is_superuser:
            approve, name = "approve" in request.POST, request.user.get_username()
            self.act_on(request, [proposal], lambda row: growth.decide(row, approve=approve, by=name), "decided.")
            return redirect(request.path)
        is_open = growth.is_open(proposal)
        diff = growth.diff_of(proposal).splitlines()
        return page(request, "proposal.html", "Soul proposal", proposal=proposal, diff=diff, is_open=is_open)


@admin.register(MoodChange)
class MoodChangeAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "persona", "in_words", "__str__", "turn"]
    list_filter = ["persona"]
    list_select_related = ["persona", "turn"]

    def in_words(self, change: MoodChange) -> str:
        return mood.in_words(mood.Mood(change.valence, change.arousal))
