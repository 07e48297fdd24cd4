"""The public names for a task type in another package. They stay stable across versions."""

from scoring.measures import Measure, ratio
from scoring.tallies import Tallies, Tally
from tasks.base import Checked, TaskType
from tasks.common.catalog import Catalog, read_catalog, read_inputs
from tasks.common.gold import read_gold_catalog
from tasks.common.options import ROW_OPTIONS, Fields
from tasks.common.parts import part_subsets
from tasks.common.runs import match_run
from tasks.common.tags import with_tags
from tasks.item_view import Text
from tasks.options import Option
from tasks.problems import Fault, Findings, Place, Refused
from tasks.reading.files import File
from tasks.reading.text import decode
from tasks.scheme import Coverage, Layout, Resampled, Scheme, Shown

__all__ = [
    "ROW_OPTIONS",
    "Catalog",
    "Checked",
    "Coverage",
    "Fault",
    "Fields",
    "File",
    "Findings",
    "Layout",
    "Measure",
    "Option",
    "Place",
    "Refused",
    "Resampled",
    "Scheme",
    "Shown",
    "Tallies",
    "Tally",
    "TaskType",
    "Text",
    "decode",
    "match_run",
    "part_subsets",
    "ratio",
    "read_catalog",
    "read_gold_catalog",
    "read_inputs",
    "with_tags",
]
