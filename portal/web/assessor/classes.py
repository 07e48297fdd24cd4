"""The page for equivalence classes. An assessor sorts their own items, and an organizer any."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from portal.accounts.models import User
from portal.assessments.equivalence_classes import (
    ItemClasses,
    classes_of,
    classes_version,
    set_classes,
)
from portal.assessments.models import Assessor, Round, State
from portal.assessments.unit_view import blocks_of
from portal.teams.permissions import Viewer
from portal.web.assessor.screen import for_members, get_assessor_or_404
from portal.web.refusals import catch_refusal


class ClassesForm(forms.Form):
    def __init__(self, classes: ItemClasses, data: Any) -> None:
        super().__init__(data)
        for unit, number in classes.numbers.items():
            self.fields[str(unit.token)] = forms.IntegerField(
                label=unit.text, initial=number, min_value=1, max_value=10**9
            )


@for_members
def page(request: HttpRequest, viewer: Viewer, round_id: int) -> HttpResponse:
    if viewer.is_organizer:
        round = get_object_or_404(Round, pk=round_id, task__phase__campaign=viewer.campaign)
        return classes_page(request, round, None, viewer.person)
    assessor = get_assessor_or_404(viewer, round_id)
    return classes_page(request, assessor.round, assessor, viewer.person)


def classes_page(
    request: HttpRequest, round: Round, assessor: Assessor | None, user: User | None
) -> HttpResponse:
    """Show the item that was asked for, or else the first that is not sorted yet."""
    if round.judging.grouping is None or (assessor and round.state != State.OPEN):
        raise Http404
    items = set(assessor.assignments.values_list("unit__item", flat=True)) if assessor else None
    every = classes_of(round, items)
    asked = request.POST.get("item") or request.GET.get("item")
    chosen = next((c for c in every if (c.item == asked if asked else not c.is_sorted)), None)
    context: dict[str, Any] = {"round": round, "every": every, "chosen": chosen}
    if chosen:
        form = ClassesForm(chosen, request.POST or None)
        # An invalid form keeps the version that it was shown. After a conflict it gets the new one.
        shown = request.POST.get("shown", "")
        context["version"] = shown or classes_version(round, chosen.item)
        if form.is_valid():
            numbers = {unit: form.cleaned_data[str(unit.token)] for unit in chosen.numbers}
            with catch_refusal(request):
                set_classes(round, chosen.item, numbers, user, shown)
                messages.success(request, _("The classes of {item} are saved.").format(item=asked))
                return redirect(request.path)
            context["version"] = classes_version(round, chosen.item)
        context["rows"] = [(form[str(u.token)], blocks_of(round, u)) for u in chosen.numbers]
    return TemplateResponse(request, "assessor/classes.html", context)
