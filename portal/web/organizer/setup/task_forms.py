"""Forms for a new task and for a task's settings."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from portal.campaigns.models import Task
from portal.campaigns.setup_changes import draw_subset
from portal.campaigns.task_files import sheet_items
from portal.teams.models import Registration
from portal.web.organizer.editing import RecordForm, TextField, unique_lines
from portal.web.organizer.setup.content import POSITION_HELP
from tasks.options import BAD_OPTION, Option, options_by_part, resolve_options
from tasks.problems import Refused, quoted
from tasks.registry import task_type, type_names

SLUG_HELP = _(
    "It is used in the URL. A team's registration is also valid for tasks with this name in other "
    "phases."
)
SECTIONS = {
    _("Name and description"): ["title", "slug", "position", "description"],
    _("Times"): ["opens", "closes", "own_scores_release", "releases", "gold_releases"],
    _("Audiences"): ["sheet_audience", "gold_audience"],
    _("Quotas"): ["quota_total", "quota_daily", "quota_shared"],
    _("Feedback"): ["feedback", "items", "draw_size", "draw_seed"],
    _("Official runs"): ["official_rule", "official_limit", "late_runs"],
}
OPTION = "option_"
PART_OPTIONS = "part_options"
LONGEST_OPTION = 50_000  # a list of labels may be long


def _type_choices() -> list[tuple[str, str]]:
    return [(name, f"{gettext(task_type(name).title)} ({name})") for name in type_names()]


class PartOptionsField(TextField):
    """Lines of the form `PART.OPTION=VALUE`. The cleaned value is a mapping of them."""

    def __init__(self, declared: Sequence[Option]) -> None:
        self.declared = declared
        names = ", ".join(option.name for option in declared if option.by_part)
        wording = gettext(
            "Write one per line, as PART.OPTION=VALUE. These options may differ by part: {names}."
        )
        super().__init__(
            label=_("Options for one part"),
            help_text=wording.format(names=names),
            required=False,
            max_length=LONGEST_OPTION,
            widget=forms.Textarea({"rows": 3}),
        )

    @staticmethod
    def text_of(options: Mapping[str, Any]) -> str:
        by_part = options_by_part(options).items()
        return "\n".join(f"{part}.{n}={value}" for part, own in by_part for n, value in own.items())

    def clean(self, value: Any) -> dict[str, Any]:
        given = {}
        for line in unique_lines(super().clean(value)):
            key, sign, text = (piece.strip() for piece in line.rpartition("="))
            if not sign or not key.rpartition(".")[0] or key in given:
                message = gettext("{line} is not of the form PART.OPTION=VALUE, or repeats one.")
                raise forms.ValidationError(message.format(line=quoted(line)))
            given[key] = text
        try:
            parsed = resolve_options(self.declared, given)
        except Refused as refusal:
            raise forms.ValidationError(list(map(str, refusal.problems))) from refusal
        return {key: found for key, found in parsed.items() if "." in key}


class NewTaskForm(RecordForm[Task]):
    type = forms.ChoiceField(
        label=_("Type"), choices=_type_choices, help_text=_("It cannot change later.")
    )

    class Meta(RecordForm.Meta):
        model = Task
        fields = ["type", "title", "slug"]
        help_texts = {"slug": SLUG_HELP}

    def clean(self) -> None:
        self.require_unique("slug", self.instance.phase.tasks.all())


class TaskForm(RecordForm[Task]):
    items = TextField(
        label=_("Items of the subset"),
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text=_("Write one id per line."),
    )
    draw_size = forms.IntegerField(
        label=_("Or draw this many items"),
        required=False,
        min_value=1,
        help_text=_("The draw replaces the list."),
    )
    draw_seed = forms.IntegerField(
        label=_("Seed of the draw"),
        required=False,
        min_value=0,
        max_value=10**15,
        help_text=_("The same seed draws the same items. Leave it empty for a random one."),
    )

    class Meta(RecordForm.Meta):
        model = Task
        fields = [name for names in SECTIONS.values() for name in names if hasattr(Task, name)]
        help_texts = {
            "slug": SLUG_HELP,
            "position": POSITION_HELP,
            "description": _("In Markdown."),
            "opens": _("The answer sheet and the documents are offered from then on."),
            "closes": _(
                "The last second at which a run counts. If it is empty, the task stays open."
            ),
            "own_scores_release": _("Each team sees its own scores, and no other team's."),
            "releases": _(
                "From then on, everyone sees every score. If it is empty, you publish the results "
                "by hand."
            ),
            "gold_releases": _(
                "The gold stays hidden until the scores are public and the last extension has "
                "ended."
            ),
            "quota_total": _("This is for each team. If it is empty, there is no limit."),
            "quota_daily": _("A new day starts at midnight in the campaign's time zone."),
            "quota_shared": _("Tasks of this phase that have the same word here share one quota."),
            "late_runs": _(
                "Runs sent after the deadline are scored and shown apart, and are never official."
            ),
            "official_limit": _("This applies only if teams choose their official runs."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        task = self.instance
        self.initial["items"] = "\n".join(task.subset)
        self.declared = task_type(task.type).declared_options
        for option in self.declared:
            self.fields[OPTION + option.name] = option_field(option)
        self.initial.update({OPTION + name: value for name, value in task.latest_options.items()})
        if any(option.by_part for option in self.declared):
            self.fields[PART_OPTIONS] = PartOptionsField(self.declared)
            self.initial[PART_OPTIONS] = PartOptionsField.text_of(task.latest_options)
        registered = Registration.objects.filter(team__campaign=self.campaign, task_slug=task.slug)
        self.fields["slug"].disabled = task.runs.exists() or registered.exists()

    def sections(self) -> Iterator[tuple[str, list[forms.BoundField]]]:
        for title, names in SECTIONS.items():
            yield str(title), [self[name] for name in names]

    def option_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.fields if name.startswith((OPTION, PART_OPTIONS))]

    def clean(self) -> None:
        data = self.cleaned_data
        self.require_unique("slug", self.instance.phase.tasks.all())
        self.subset = unique_lines(data.get("items", ""))
        if size := data.get("draw_size"):
            self._draw(size)
        self.options = dict(data.get(PART_OPTIONS) or {})
        for option in self.declared:
            if (name := OPTION + option.name) in data:
                try:
                    self.options[option.name] = option.parse(data[name])
                except (ValueError, OverflowError):
                    problem = BAD_OPTION(value=quoted(data[name]), allowed=option.allowed)
                    self.add_error(name, problem.message)

    def _draw(self, size: int) -> None:
        items, data = sheet_items(self.instance), self.cleaned_data
        if data.get("draw_seed") is None:
            data["draw_seed"] = secrets.randbelow(10**9)
        if not items:
            self.add_error("draw_size", _("Upload the gold or an answer sheet before you draw."))
        elif size >= len(items):
            message = ngettext(
                "The task has {count} item, which must stay hidden.",
                "The task has {count} items. Draw fewer, so that some stay hidden.",
                len(items),
            )
            self.add_error("draw_size", message.format(count=len(items)))
        else:
            self.subset = draw_subset(items, size, data["draw_seed"])


def option_field(option: Option) -> forms.Field:
    """Return the field for a task type's option. The option itself validates the value."""
    shown: dict[str, Any] = {"label": option.name, "help_text": gettext(option.help)}
    shown["initial"] = option.default
    if isinstance(option.default, bool):
        return forms.BooleanField(required=False, **shown)
    if option.choices and not option.pattern:
        return forms.ChoiceField(choices=[(choice, choice) for choice in option.choices], **shown)
    if option.pattern or option.bounds:
        shown["label"] = f"{option.name} ({option.allowed})"
    is_text = isinstance(option.default, str)
    widget = forms.TextInput() if is_text else forms.NumberInput({"step": "any"})
    return forms.CharField(required=not is_text, max_length=LONGEST_OPTION, widget=widget, **shown)
