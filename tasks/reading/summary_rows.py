"""Rows of totals or averages, which people add to a table of scores."""

import re
import unicodedata

from tasks.i18n import gettext_noop
from tasks.problems import Fault

SUMMARY_ROW = Fault(
    "summary-row",
    gettext_noop(
        "{value} looks like a total or an average of other rows. Remove these rows, or use "
        "another name if it is a real one."
    ),
)

_SUMMARY = re.compile(
    r"((grand|sub|macro|micro|weighted|overall|system|corpus) ?)?"
    r"(totals?|sum|averages?|avg|mean|median|overall|all|std|stdev|std dev"
    r"|gesamt|summe|mittelwert|durchschnitt|moyenne|promedio|totale|итого|среднее"
    r"|平均値?|平均值|合計|総計|小計|全体|合计|总计|평균|합계)"
    r"( (of )?(all|(all )?(systems|runs|documents|assessors)))?"
)


def is_summary_name(name: str) -> bool:
    """Whether this is what people call such a row, as in `Average` or `Grand total:`."""
    words = re.split(r"[\W_]+", unicodedata.normalize("NFKC", name).casefold())
    return bool(_SUMMARY.fullmatch(" ".join(filter(None, words))))
