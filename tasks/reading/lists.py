"""Lists that a program printed into a cell, as pandas does when it saves a table."""

import ast
import json
import re
import warnings
from contextlib import suppress

_STRING = r"""(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
_SCALAR = rf"{_STRING}|[+-]?[0-9][0-9.]*+(?:[eE][+-]?[0-9]+)?|None|nan|null"
_ELEMENT = re.compile(rf"np\.\w+\(({_SCALAR})\)|({_SCALAR})")
# NumPy puts spaces between the elements, and no commas.
_ELEMENTS = re.compile(rf"\s*+(?:(?:{_ELEMENT.pattern})(?:\s*+,\s*+|\s++|\Z))*+")
_BRACKETS = re.compile(
    r"\[(.*)\]|c?\((.*)\)|\{(.*)\}|(?:set\(|character\(0)()\)|frozenset\(\{(.*)\}\)"
    r"|(?:array|tensor|list)\(\[(.*)\](?:,\s*\w{1,20}=[^()]{0,100})?\)",
    re.DOTALL,
)
_OPENING = re.compile(r"""(\w*\()?[\[({]\s*+(['"\[({]|np\.)""")


def printed_list(text: str) -> list[str | float] | None:
    """The elements of a list, tuple, set or array of quoted strings or of numbers, or `None`.

    Missing elements are left out.
    """
    if not (brackets := _BRACKETS.fullmatch(text.strip())):
        return None
    inside = brackets[brackets.lastindex or 0]
    if not _ELEMENTS.fullmatch(inside):
        return None
    try:
        literals = (found[1] or found[2] for found in _ELEMENT.finditer(inside))
        return [_value(each) for each in literals if each not in ("None", "nan", "null")]
    except (SyntaxError, ValueError):
        return None


def printed_texts(text: str) -> list[str] | None:
    """The same where all the elements are strings, and the brackets are not a remark's."""
    if not (elements := printed_list(text)):
        return None
    is_remark = len(elements) == 1 and text.startswith("(") and not text.endswith(",)")
    texts = [element for element in elements if isinstance(element, str)]
    return texts if len(texts) == len(elements) and not is_remark else None


def starts_like_a_list(text: str) -> bool:
    """Whether a text that `printed_list` cannot read is a list that is cut off or nested."""
    return bool(_OPENING.match(text.strip()))


def _value(literal: str) -> str | float:
    with suppress(ValueError):
        return json.loads(literal)  # type: ignore[no-any-return]
    if literal[0] not in "'\"":
        return literal  # such as 007
    with warnings.catch_warnings(action="ignore"):  # of unknown escapes
        return str(ast.literal_eval(literal))
