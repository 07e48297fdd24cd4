"""trec_eval's names of measures, and what each is called in ir_measures."""

import re

# The measures whose topics' values are averaged as logarithms.
GEOMETRIC = {"gm_map": "AP", "gm_bpref": "Bpref"}
ELEVEN_POINTS = "11pt_avg"

_PLAIN = {
    **GEOMETRIC,
    "map": "AP",
    "recip_rank": "RR",
    "bpref": "Bpref",
    "ndcg": "nDCG",
    "set_P": "SetP",
    "set_recall": "SetR",
    "set_F": "SetF",
    "set_map": "SetAP",
    "set_relative_P": "SetRelP",
    "num_q": "NumQ",
    "num_ret": "NumRet",
    "num_rel": "NumRel",
    "num_rel_ret": "NumRelRet",
}
_WITH_CUTOFF = {"P": "P", "recall": "R", "map_cut": "AP", "ndcg_cut": "nDCG", "success": "Success"}
_ONLY_IN_TREC_EVAL = re.compile(
    r"num_nonrel_judged_ret|utility|binG|G|ndcg_rel|Rndcg"
    r"|relative_P[._][1-9][0-9]{0,5}|Rprec_mult[._](?=.*[1-9])[0-9]{1,2}(?:\.[0-9]+)?"
)
_WITH_PARAMETER = re.compile(r"([A-Za-z_]+)[._]([0-9]*\.?[0-9]+)")
# A comma separates names, unless it is in brackets, or is between the cutoffs of `P.5,10`.
_NAME = re.compile(
    r"(?P<stem>[A-Za-z_]+[._])(?P<list>[0-9.]+(?:,[0-9.]+)+)(?![^\s,])|(?:\([^()]*\)|[^\s,])+"
)


def split_measures(text: str) -> list[str]:
    """Return the names in a list of measures, each once. `P.5,10` is `P.5` and `P.10`."""
    names: list[str] = []
    for found in _NAME.finditer(text):
        stem = found["stem"]
        names += [stem + each for each in found["list"].split(",")] if stem else [found[0]]
    return list(dict.fromkeys(names))


def in_ir_measures(name: str) -> str:
    """Return what ir_measures calls a measure of trec_eval. Return any other name as it is."""
    if found := _WITH_PARAMETER.fullmatch(name):
        family, parameter = found.groups()
        if family in _WITH_CUTOFF:
            return f"{_WITH_CUTOFF[family]}@{parameter}"
        if family == "iprec_at_recall" and float(parameter) <= 1:
            return f"IPrec@{float(parameter)}"
        if family == "set_F":
            return f"SetF(beta={float(parameter)})"
    return _PLAIN.get(name, name)


def is_only_in_trec_eval(name: str) -> bool:
    return _ONLY_IN_TREC_EVAL.fullmatch(name) is not None
