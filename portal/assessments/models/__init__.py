from portal.assessments.models.assessors import (
    Assessor,
    AssessorQuerySet,
    Assignment,
    AssignmentQuerySet,
    Duty,
    ErasedName,
)
from portal.assessments.models.judgments import (
    SHARED_FIRST,
    Adjudication,
    AdjudicationQuerySet,
    EarlierAdjudication,
    Judgment,
)
from portal.assessments.models.links import LinkAcceptance, PersonalLink, handle_of
from portal.assessments.models.model_assessors import ModelAssessor, ModelJudgment
from portal.assessments.models.rounds import (
    ROUND_CLOSED,
    KnownUnit,
    MarkedSource,
    Round,
    State,
    UnitClass,
)
from portal.assessments.models.units import PooledText, Unit, UnitRun

__all__ = [
    "ROUND_CLOSED",
    "SHARED_FIRST",
    "Adjudication",
    "AdjudicationQuerySet",
    "Assessor",
    "AssessorQuerySet",
    "Assignment",
    "AssignmentQuerySet",
    "Duty",
    "EarlierAdjudication",
    "ErasedName",
    "Judgment",
    "KnownUnit",
    "LinkAcceptance",
    "MarkedSource",
    "ModelAssessor",
    "ModelJudgment",
    "PersonalLink",
    "PooledText",
    "Round",
    "State",
    "Unit",
    "UnitClass",
    "UnitRun",
    "handle_of",
]
