"""Rows of totals or averages, which people add to a table."""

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
    r"(totals?|sum|averages?|avg|mean|median|overall|all|count|std|stdev|std dev"
    r"|summary|gesamt(ergebnis)?|summe|mittelwert|durchschnitt|moyenne|promedio|somme|suma|totale|totaal|итого|всего|среднее"
    r"|平均値?|平均值|合計|総計|小計|計|集計|中央値|全体|合计|总计|평균|합계)"
    r"( (of )?(all|(all )?(systems|runs|documents|assessors)))?"
)


def is_summary_name(name: str) -> bool:
    """Whether this is what people call such a row, as in `Average` or `Grand total:`."""
    plain = unicodedata.normalize("NFKC", name).casefold().partition("(")[0]
    words = re.split(r"[\W_]+", plain)
    return bool(_SUMMARY.fullmatch(" ".join(filter(None, words))))
