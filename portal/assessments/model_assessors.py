"""Adding a model to a round and removing it, its token, and whether its grades enter the gold."""

import re
import secrets

from django.db import transaction
from django.utils.translation import gettext_noop

from portal.accounts.models import User, hash_secret
from portal.assessments.gold import correct_gold
from portal.assessments.models import ModelAssessor, Round
from portal.assessments.rounds import NO_POOL
from portal.campaigns.models import Role, Task
from portal.teams.permissions import Viewer
from tasks.judging.model_scores import MODEL_NAME
from tasks.problems import Fault, Place, Refused

BAD_NAME = Fault(
    "bad-name", gettext_noop("Use up to 40 letters, digits, _ and -, and start with no sign.")
)
NAME_TAKEN = Fault(
    "name-taken",
    gettext_noop("The round “{round}” already has a model called {name}. Choose another name."),
)
IN_THE_GOLD = Fault(
    "model-in-gold",
    gettext_noop(
        "The gold has grades of this model. Take them out first: stop using them in the gold, "
        "close the round, and accept the new scores."
    ),
)
NAME_IN_GOLD = Fault(
    "name-taken",
    gettext_noop(
        "The gold has the grades of another model called {name}. Add this one under another name."
    ),
)
ANOTHER_FILLS = Fault(
    "another-model-fills",
    gettext_noop("The grades of {name} already enter this round's gold. Stop that first."),
)


@transaction.atomic
def add_model(
    round: Round, name: str, organizer: User | None, is_imported: bool = False
) -> ModelAssessor:
    """Add a model, or return the one that the round has with this name and source of grades."""
    if not re.fullmatch(MODEL_NAME, name):
        raise Refused(BAD_NAME(Place(field="name")))
    round.task.lock()  # the name is unique in the task, since it names measures
    if known := ModelAssessor.objects.filter(round__task=round.task, name__iexact=name).first():
        if (known.round, known.name, known.is_imported) != (round, name, is_imported):
            raise Refused(NAME_TAKEN(Place(field="name"), round=known.round.title, name=known.name))
        known.round = round
        return known
    action = gettext_noop("Added the model {name} to round {round} of {task}")
    round.log(organizer, action, name=name)
    return round.model_assessors.create(name=name, is_imported=is_imported)


@transaction.atomic
def remove_model(model: ModelAssessor, organizer: User | None) -> None:
    """Remove the model with its token and all its grades."""
    round = model.round
    round.lock()
    if model.name in _names_in_gold(round.task) and model.filled_units.exists():
        raise Refused(IN_THE_GOLD())
    model.delete()
    action = gettext_noop("Removed the model {name} from round {round} of {task}")
    round.log(organizer, action, name=model.name)


@transaction.atomic
def set_fills_gold(model: ModelAssessor, fills: bool, organizer: User | None) -> None:
    """Choose whether the model's grades enter the qrels where no person judged."""
    round = model.round
    round.lock()
    if fills and not round.depth:
        raise Refused(NO_POOL(Place(field="fills_gold")))
    if fills and model.name in _names_in_gold(round.task) and not model.filled_units.exists():
        raise Refused(NAME_IN_GOLD(name=model.name))
    others = round.model_assessors.filter(fills_gold=True).exclude(pk=model.pk)
    if fills and (other := others.first()):
        raise Refused(ANOTHER_FILLS(name=other.name))
    if round.model_assessors.filter(pk=model.pk, fills_gold=not fills).update(fills_gold=fills):
        if fills:
            action = gettext_noop("Let the model {name} fill the gold of round {round} of {task}")
        else:
            action = gettext_noop(
                "Took the model {name} out of the gold of round {round} of {task}"
            )
        round.log(organizer, action, name=model.name)
        correct_gold(round, organizer)
    model.fills_gold = fills


def _names_in_gold(task: Task) -> set[str]:
    bases = filter(None, (task.basis, task.proposed_basis))
    return {label.name for basis in bases for label, _count in basis.gold.by_models}


def issue_token(model: ModelAssessor, organizer: User) -> str:
    """Replace the model's token, and return the new key."""
    key, campaign = secrets.token_hex(24), model.round.task.campaign
    model.token_digest = hash_secret(key)
    model.token_maker = campaign.memberships.get(user=organizer, role=Role.ORGANIZER)
    model.save(update_fields=["token_digest", "token_maker"])
    action = gettext_noop("Made a token for the model {name} in round {round} of {task}")
    model.round.log(organizer, action, name=model.name)
    return key


def revoke_token(model: ModelAssessor, organizer: User | None) -> None:
    model.token_digest, model.token_maker = "", None
    model.save(update_fields=["token_digest", "token_maker"])
    action = gettext_noop("Revoked the token of the model {name} in round {round} of {task}")
    model.round.log(organizer, action, name=model.name)


def revoke_tokens(user: User, **signal: object) -> None:
    ModelAssessor.objects.filter(token_maker__user=user).update(token_digest="", token_maker=None)


def model_with_token(key: str) -> ModelAssessor | None:
    """Return the model that this key opens, as long as its creator has an organizer's access."""
    found = ModelAssessor.objects.filter(token_digest=hash_secret(key))
    related = "round__task__phase__campaign", "token_maker__user", "token_maker__campaign"
    model = found.filter(token_maker__user__is_active=True).select_related(*related).first()
    maker = model.token_maker if model else None
    return model if maker and Viewer.of(maker.user, maker.campaign).is_organizer else None
