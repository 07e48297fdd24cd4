"""The options of the type."""

from dataclasses import replace

from scoring.answers import ANSWER_TOKENIZERS
from tasks.common.options import INPUTS, ROW_OPTIONS
from tasks.i18n import gettext_noop
from tasks.options import Option

AUTO = "auto"

ANSWER = Option("answer", "answer", gettext_noop("The field in which a run gives its answer."))
OPTIONS = (
    ANSWER,
    Option(
        "references",
        "",
        gettext_noop(
            "The gold's fields that hold the right answers, separated by commas. If none is given, "
            "the field answers, or else that of a run's answer."
        ),
    ),
    *(replace(o, default="context, question") if o is INPUTS else o for o in ROW_OPTIONS),
    Option(
        "article",
        "",
        gettext_noop(
            "The gold's field that names a question's article. Statistics resample the questions "
            "of one article together. If none is given, title, or else context."
        ),
    ),
    Option(
        "tokenizer",
        AUTO,
        gettext_noop(
            "What splits an answer into words. auto takes squad for each part, or words if its "
            "answers are in a script that has no spaces."
        ),
        choices=(AUTO, *ANSWER_TOKENIZERS),
        by_part=True,
    ),
)
