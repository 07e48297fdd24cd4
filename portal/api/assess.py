"""The routes that `formalrun assess` calls. They accept only a model's token."""

import json
from functools import wraps
from typing import Annotated, Any, TypeVar
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.utils.translation import gettext_noop
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_GET, require_POST
from pydantic import AfterValidator, BaseModel, Field, ValidationError

from portal.assessments import model_requests
from portal.assessments.model_assessors import model_with_token
from portal.assessments.model_judgments import model_progress
from portal.assessments.model_requests import Reply, Setup
from portal.assessments.models import ModelAssessor, Unit
from portal.assessments.models.model_assessors import LONGEST_MODEL
from portal.digests import short_digest
from portal.teams.access import View
from tasks.judging.model_scores import plain_name
from tasks.problems import Fault, Refused
from tasks.reading.records import storable

NO_MODEL_TOKEN = Fault(
    "no-token",
    gettext_noop(
        "This is not a model's token, or it was revoked, or its maker no longer has an "
        "organizer's access. Make one on the round's page Models."
    ),
)
NO_SUCH_UNIT = Fault("no-unit", gettext_noop("The round no longer has this unit. Start again."))
BAD_REQUEST = Fault("bad-request", gettext_noop("The request cannot be read: {reason}"))

_STATUSES = {NO_MODEL_TOKEN.code: 401, NO_SUCH_UNIT.code: 404, BAD_REQUEST.code: 400}
LONGEST_PARAMETERS = 20_000

Text = Annotated[str, AfterValidator(storable)]
Body = TypeVar("Body", bound=BaseModel)


def _storable_json(parameters: dict[str, Any]) -> dict[str, Any]:
    text = json.dumps(parameters, allow_nan=False)
    if len(text) > LONGEST_PARAMETERS or "\\u0000" in text:
        raise ValueError("too long, or with a NUL")
    return parameters


class SetupBody(BaseModel):
    model: Annotated[str, Field(min_length=1, max_length=LONGEST_MODEL, pattern=r"^[^\x00-\x1f]*$")]
    parameters: Annotated[dict[str, Any], AfterValidator(_storable_json)] = {}

    @property
    def setup(self) -> Setup:
        return Setup(self.model, self.parameters)


class PlanBody(SetupBody):
    with_failed: bool = False


class ReplyBody(SetupBody):
    prompt: str  # the digest that the unit was asked with
    text: Text = ""
    finish_reason: Text = ""
    # It is mended, since a refused reply would stay in the journal and stop every later command.
    answered_as: Annotated[str, AfterValidator(lambda name: plain_name(name)[:LONGEST_MODEL])] = ""
    error: Text = ""
    is_interrupted: bool = False


def for_model(view: View) -> View:
    """Call the view with the token's model, and answer a refusal with its problems."""

    @login_not_required
    @csrf_exempt
    @never_cache
    @wraps(view)
    def checked(request: HttpRequest, **route: UUID) -> Any:
        key = request.headers.get("Authorization", "").removeprefix("Token ")
        try:
            if (model := model_with_token(key)) is None:
                raise Refused(NO_MODEL_TOKEN())
            return view(request, model, **route)
        except Refused as refusal:
            problems = [problem.as_json() for problem in refusal.problems]
            status = _STATUSES.get(refusal.problems[0].code, 409)
            return JsonResponse({"problems": problems}, status=status)

    return checked


@for_model
@require_POST
def plan(request: HttpRequest, model: ModelAssessor) -> JsonResponse:
    """Return the units that are left to ask about. This changes nothing."""
    body = _body(request, PlanBody)
    digest = model_requests.prompt_for(model, body.setup).digest
    units, without_text = model_requests.units_to_ask(model, body.with_failed)
    answer = {
        "name": model.name,
        "round": model.round.title,
        "prompt": digest,
        # Names the command's journal. A new token keeps it, and another model or prompt does not.
        "journal": f"{short_digest(model.pk, model.created, body.model)}-{digest[:16]}",
        "progress": model_progress(model)._asdict(),
        "without_text": without_text,
        "to_ask": units,
    }
    return JsonResponse(answer)


@for_model
@require_GET
def unit(request: HttpRequest, model: ModelAssessor, token: UUID) -> JsonResponse:
    found = _unit(model, token)
    is_graded = model.graded().filter(unit=found).exists()  # by another command, meanwhile
    messages = model_requests.messages_for(model, found)
    return JsonResponse({"messages": messages, "is_graded": is_graded})


@for_model
@require_POST
def reply(request: HttpRequest, model: ModelAssessor, token: UUID) -> JsonResponse:
    body = _body(request, ReplyBody)
    given = Reply(**body.model_dump(include=set(Reply._fields)))
    saved = model_requests.save_reply(model, _unit(model, token), body.setup, body.prompt, given)
    return JsonResponse({"failure": saved.problem and saved.problem.as_json()})


def _unit(model: ModelAssessor, token: UUID) -> Unit:
    if (found := model.round.units_to_judge().filter(token=token).first()) is None:
        raise Refused(NO_SUCH_UNIT())
    return found


def _body(request: HttpRequest, kind: type[Body]) -> Body:
    try:
        return kind.model_validate_json(request.body)
    except ValidationError as error:
        first = error.errors()[0]
        reason = " ".join([*map(str, first["loc"]), first["msg"]])
        raise Refused(BAD_REQUEST(reason=reason)) from error
