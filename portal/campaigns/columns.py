"""Reading a JSON column of many rows, for which the field's own parser is too slow."""

from django.db.models import TextField
from django.db.models.functions import Cast


def as_text(column: str) -> Cast:
    """For `pydantic_core.from_json`, which is several times as fast, and shares equal keys."""
    return Cast(column, TextField())
