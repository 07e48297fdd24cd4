"""The quickstart's question: which fields of the gold are the id, the input and the answer?

The answer travels in the query string, so that the browser's Back button and each link keep it.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from portal.campaigns.models import FileSet
from portal.teams.access import for_organizers
from portal.teams.permissions import Viewer
from portal.web.organizer.setup.quickstart_draft import (
    find_draft,
    offers_for,
    script_type,
    structures_for,
    survey_for,
)
from portal.web.refusals import catch_refusal
from tasks.common.proposals import Proposal, shortened
from tasks.common.structures import Structure, unnamed_columns
from tasks.common.survey import ColumnSurvey, Roles
from tasks.reading.records import fold
from tasks.registry import task_type

ID, INPUT, ANSWER, PART = "id", "input", "answer", "part"
ROLES = {
    ID: pgettext_lazy("role of a field", "Id"),
    INPUT: pgettext_lazy("role of a field", "Input"),
    ANSWER: pgettext_lazy("role of a field", "Answer"),
    PART: pgettext_lazy("role of a field", "Part"),
    "": pgettext_lazy("role of a field", "Not used"),
}
VALUES_SHOWN = 3
_NAMES_BY_ROLE = {ID: "id", INPUT: "text", ANSWER: "answer", PART: "part"}


class FieldsForm(forms.Form):
    """A role for each field and, in a table with no header, its name."""

    def __init__(self, found: ColumnSurvey, query: QueryDict, proposed: Roles | None) -> None:
        super().__init__(query if "r0" in query else None)
        self.found, self.names = found, found.fields
        structure = found.structure
        self.takes_names = bool(structure.columns) and not structure.has_tokens
        # With no proposal, nothing is given to participants until the organizer says so.
        roles = proposed or Roles(found.ids if found.has_clear_ids else (), (), (), found.part)
        chosen = {ID: roles.ids, INPUT: roles.inputs, ANSWER: roles.answers, PART: [roles.part]}
        choices = [(r, ROLES[r]) for r in ROLES if r not in (ID, PART) or not structure.has_tokens]
        unnamed = unnamed_columns(len(self.names))
        for at, name in enumerate(self.names):
            role = next((r for r, _label in choices if name in chosen.get(r, ())), "")
            self.fields[f"r{at}"] = forms.ChoiceField(choices=choices, required=False, initial=role)
            if self.takes_names:
                self.fields[f"n{at}"] = forms.RegexField(
                    r"^\w[\w -]*$",
                    label=gettext("Name of column {number}").format(number=at + 1),
                    initial="" if name == unnamed[at] else name,
                    required=False,
                    max_length=40,
                    strip=True,
                    error_messages={"invalid": _("Use letters, digits, spaces, _ and -.")},
                )

    def rows(self) -> Iterator[dict[str, Any]]:
        """Yield each field with some of its values and its controls."""
        for at, name in enumerate(self.names):
            values = list({repr(value): value for value in self.found.values(name)}.values())
            yield {
                "name": shortened(name),
                "values": list(map(shortened, values[:VALUES_SHOWN])),
                "different": len(values),
                "role": self[f"r{at}"],
                "naming": self[f"n{at}"] if self.takes_names else None,
            }

    def clean(self) -> None:
        if self.errors:
            return
        roles = [self.cleaned_data[f"r{at}"] for at in range(len(self.names))]
        if ANSWER not in roles:
            self.add_error(None, _("Choose at least one field as the answer."))
        if roles.count(PART) > 1:
            self.add_error(None, _("Only one field can name the part."))
        names = self._column_names(roles) if self.takes_names else self.names
        if self.takes_names and len(set(map(fold, names))) < len(names):
            self.add_error(None, _("Give each column a different name."))
        if self.errors:
            return
        having = {r: [n for n, own in zip(names, roles, strict=True) if own == r] for r in ROLES}
        self.roles = Roles(having[ID], having[INPUT], having[ANSWER], "".join(having[PART]))
        self.named_survey = self.found.with_columns(names) if self.takes_names else self.found

    def _column_names(self, roles: Sequence[str]) -> list[str]:
        """Return the typed names. A column with none is named by its role, as in `text2`."""
        names = []
        for at, role in enumerate(roles):
            number = str(roles[: at + 1].count(role)) if roles.count(role) > 1 else ""
            default = _NAMES_BY_ROLE[role] + number if role else f"column{at + 1}"
            names.append(self.cleaned_data[f"n{at}"] or default)
        return names


def fields_form(gold: FileSet, query: QueryDict) -> FieldsForm | None:
    """Return the form for the chosen structure, or `None` if the gold has no fields."""
    if not (structures := structures_for(gold.digest)):
        return None
    structure = _chosen(structures, query)
    proposal = offers_for(gold.digest).proposals.get(query.get("type", ""))
    proposed = proposal.roles if proposal and structure == structures[0] else None
    return FieldsForm(survey_for(gold.digest, structure), query, proposed)


@for_organizers
def ask(request: HttpRequest, viewer: Viewer, key: str) -> HttpResponse:
    gold, query = find_draft(viewer.campaign, key), request.GET
    review = reverse("quickstart-review", args=[viewer.campaign.slug, key])
    offers, form, structures = offers_for(gold.digest), None, []
    with catch_refusal() as problems:
        structures = list(structures_for(gold.digest))
        form = fields_form(gold, query)
    # A link from the next page has `type`, and brings the answer back to be changed.
    if form and form.is_valid() and "type" not in query:
        return redirect(f"{review}?{query.urlencode()}")
    context = {
        "gold": gold,
        "review": review,
        "problems": problems,
        "form": form,
        "is_sure": offers.is_sure,
        "readings": [] if offers.is_sure else list(_readings(offers.readings)),
        "structures": structures,
        "structure_number": structures.index(_chosen(structures, query)) if structures else 0,
        "is_nested": any(structure.records for structure in structures),
        "script_type": script_type(),
    }
    return TemplateResponse(request, "organizer/setup/quickstart_fields.html", context)


def _chosen(structures: Sequence[Structure], query: QueryDict) -> Structure:
    by_number = {str(number): structure for number, structure in enumerate(structures)}
    return by_number.get(query.get("structure", ""), structures[0])


def _readings(proposals: Mapping[str, Proposal]) -> Iterator[tuple[str, str, str]]:
    """Yield each type's name and title, and what systems would do."""
    for name, proposal in proposals.items():
        summary = gettext(proposal.summary) if proposal.summary else ""
        if roles := proposal.roles:
            wording = gettext("Each row is an item, with the id {ids}. The answer is: {answers}.")
            if not roles.ids:
                wording = gettext("Each row is an item. The answer is: {answers}.")
            summary = wording.format(ids=" + ".join(roles.ids), answers=", ".join(roles.answers))
        yield name, gettext(task_type(name).title), summary
