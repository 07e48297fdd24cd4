"""Serializers for uploading, changing and showing runs."""

from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from portal.api.fields import AnswersField, ProblemSerializer, StoredFileSerializer, UploadField
from portal.forms import with_paths
from portal.results.model_scores import models_behind
from portal.results.results import Results
from portal.runs.descriptions import LONGEST_DESCRIPTION, questions_of
from portal.runs.models import Run, Scoring
from tasks.problems import Place
from tasks.reading import limits
from tasks.reading.text import codec_name, with_encoding

NO_FILE = _("There is no file. Send the run as multipart/form-data, in fields named file.")
SCOPE = "The items behind the scores that you see: `whole`, `subset` or `none`."


class FilesSerializer(serializers.Serializer[Any]):
    file = serializers.ListField(
        child=UploadField(),
        allow_empty=False,
        max_length=limits.FILES,
        error_messages=dict.fromkeys(["required", "null", "empty", "not_a_list"], NO_FILE),
    )
    encoding = serializers.CharField(
        max_length=40,
        allow_blank=True,
        required=False,
        help_text="The encoding of files that are not Unicode, such as `cp932` or `windows-1252`.",
    )
    paths = serializers.CharField(
        allow_blank=True,
        required=False,
        help_text='Where folders matter, a JSON array with each file\'s path: `["de/run.csv"]`.',
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        encoding = codec_name(attrs.get("encoding", ""), Place(field="encoding"))
        try:
            files = with_paths(attrs["file"], attrs.get("paths", ""))
        except ValidationError as error:
            raise serializers.ValidationError({"paths": error.messages}) from error
        return {**attrs, "file": with_encoding(files, encoding)}


class RunChangeSerializer(serializers.Serializer[Any]):
    description = serializers.CharField(
        max_length=LONGEST_DESCRIPTION, allow_blank=True, required=False
    )
    answers = AnswersField(required=False)
    no_leaderboard = serializers.BooleanField(required=False)


class UploadSerializer(FilesSerializer, RunChangeSerializer):
    pass


class CoverageSerializer(serializers.Serializer[Any]):
    answered = serializers.IntegerField()
    total = serializers.IntegerField()


class CheckedSerializer(serializers.Serializer[Any]):
    coverage = CoverageSerializer()
    warnings = ProblemSerializer(many=True)


class GradingModelSerializer(serializers.Serializer[Any]):
    """A model that gave the measures `model.NAME.…`, or some of the gold's grades."""

    name = serializers.CharField()
    model = serializers.CharField(allow_blank=True)
    prompt = serializers.CharField(allow_blank=True, help_text="Its SHA-256, if it is known.")
    in_gold = serializers.IntegerField(help_text="How many of the gold's grades it gave.")


class AwaitedSerializer(serializers.Serializer[Scoring]):
    script = serializers.CharField(source="script.name")
    status = serializers.CharField(help_text="`waiting`, `scoring` or `failed`.")
    failure = ProblemSerializer(allow_null=True)


class ListedRunSerializer(serializers.ModelSerializer[Run]):
    name = serializers.CharField()
    status = serializers.CharField(
        help_text="`waiting`, `queued`, `scoring`, `scored` or `failed`. Accept new values."
    )
    pending = serializers.BooleanField(source="is_pending", help_text="Whether to poll again soon.")
    campaign = serializers.SlugField(source="task.campaign.slug")
    phase = serializers.SlugField(source="task.phase.slug")
    task = serializers.SlugField(source="task.slug")
    team = serializers.CharField(source="team.code")
    answers = serializers.DictField(source="details", child=serializers.CharField())
    unanswered = serializers.SerializerMethodField(
        help_text="Names of unanswered required questions."
    )
    no_leaderboard = serializers.BooleanField(source="hidden")
    coverage = CoverageSerializer(source="*")
    files = StoredFileSerializer(source="files.entries", many=True)
    warnings = ProblemSerializer(many=True)
    failure = serializers.SerializerMethodField()
    awaited = serializers.SerializerMethodField(
        help_text="The organizers' scripts whose scores are still to come, or have failed."
    )

    class Meta:
        model = Run
        fields = [
            *("id", "name", "status", "pending", "campaign", "phase", "task", "team"),
            *("received", "late", "source", "withdrawn", "priority", "no_leaderboard"),
            *("description", "answers", "unanswered", "coverage", "files", "warnings", "failure"),
            "awaited",
        ]

    def get_unanswered(self, run: Run) -> list[str]:
        questions = questions_of(run.task.campaign)
        return [q.name for q in questions if q.required and q.name not in run.details]

    @extend_schema_field(ProblemSerializer(allow_null=True))
    def get_failure(self, run: Run) -> dict[str, Any] | None:
        """Return why scoring failed. `runs_open_to` prefetches the scorings that gave no score."""
        failures = (scoring.failure for scoring in run.scorings.all() if scoring.is_primary)
        return next((failure.as_json() for failure in failures if failure), None)

    @extend_schema_field(AwaitedSerializer(many=True))
    def get_awaited(self, run: Run) -> list[dict[str, Any]]:
        return [AwaitedSerializer(each).data for each in run.scorings.all() if each.script_id]


class RunSerializer(ListedRunSerializer):
    """A run, with its scores as far as you may see them."""

    measures = serializers.SerializerMethodField(help_text="`null` while you may see none.")
    primary = serializers.SerializerMethodField(help_text="The name of the primary measure.")
    scope = serializers.SerializerMethodField(help_text=SCOPE)
    models = serializers.SerializerMethodField()

    class Meta(ListedRunSerializer.Meta):
        fields = [*ListedRunSerializer.Meta.fields, "primary", "scope", "measures", "models"]

    @property
    def results(self) -> Results:
        results: Results = self.context["results"]
        return results

    def get_measures(self, run: Run) -> dict[str, float | None] | None:
        return self.results.entries[run.pk].measures or None

    @extend_schema_field(GradingModelSerializer(many=True))
    def get_models(self, run: Run) -> list[dict[str, Any]]:
        return models_behind(self.results)

    def get_primary(self, run: Run) -> str:
        return self.results.primary

    def get_scope(self, run: Run) -> str:
        return self.results.visibility.value


class ChoiceSerializer(serializers.Serializer[Any]):
    runs = serializers.ListField(
        child=serializers.IntegerField(), max_length=1000, help_text="Run ids, first choice first."
    )
