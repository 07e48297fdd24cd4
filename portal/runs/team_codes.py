"""Team codes for runs that come under their own names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches
from itertools import count

from django.db.models import Exists, OuterRef

from portal.campaigns.models import Campaign
from portal.runs.models import Run
from portal.teams.membership import LONGEST
from portal.teams.models import Member, Team
from tasks.judging.files import name_key
from tasks.run_names import split_number


class TeamCodes:
    """The campaign's teams, and the codes of new ones. A team with members is never proposed."""

    def __init__(self, campaign: Campaign) -> None:
        teams, members = campaign.teams.all(), Member.objects.filter(team=OuterRef("pk"))
        self._teams = {team.code: team for team in teams}
        self._by_key = {name_key(code): team for code, team in self._teams.items()}
        self.with_members = set(teams.filter(Exists(members)).values_list("code", flat=True))
        runs = Run.objects.filter(team__campaign=campaign)
        self._named = list(runs.exclude(own_name="").values_list("own_name", "team__code"))
        others = runs.filter(own_name="").order_by().values_list("team__code", flat=True).distinct()
        made = {code for _name, code in self._named}.difference(others, self.with_members)
        # Not `GPT`, if it was only made for `GPT.txt`: it has nothing to do with `GPT-4.txt`.
        self.declared = self._teams.keys() - made

    def find(self, code: str) -> Team | None:
        return self._teams.get(code) or self._by_key.get(name_key(code))

    def propose(self, names: Collection[str], reserved: Iterable[str] = ()) -> dict[str, str]:
        """Return a code for each run's name. Runs from one team's folder share theirs."""
        known = {_owner(name): code for name, code in self._named if code not in self.with_members}
        known |= {code: code for code in self._teams.keys() - self.with_members}
        # A name that is a code as it stands has the first claim to it.
        new = sorted({*map(_owner, names)} - known.keys(), key=lambda n: (_as_code(n) != n, n))
        taken = {*self._by_key, *map(name_key, reserved)}
        claims = Counter(name_key(_short_code(owner)) for owner in new)
        for owner in new:
            codes = _codes(owner, is_clear=claims[name_key(_short_code(owner))] == 1)
            known[owner] = next(code for code in codes if name_key(code) not in taken)
            taken.add(name_key(known[owner]))
        return {name: known[_owner(name)] for name in names}


def looks_misnamed(name: str, teams: Collection[str], among_numbered: bool) -> bool:
    """Return whether a name was probably meant to be TEAM-NN, for one of these teams or another.

    `among_numbered` says that the runs beside it have such names.
    """
    key, codes = name_key(name), [name_key(code) for code in teams]
    numbered = re.fullmatch(r"(.+?)([-_ ][0-9]+|-[0-9]{2}(?![^\W_]).*)", key)
    if among_numbered:
        words = (rf"(?<![a-z]){re.escape(code)}(?![a-z])" for code in codes)
        return bool(numbered) or any(re.search(word, key) for word in words)
    if teams and split_number(name):
        return True
    return bool(numbered and get_close_matches(numbered[1], codes, cutoff=0.75))


def _owner(name: str) -> str:
    """Return the part of a run's name that stands for its team."""
    numbered = split_number(name)
    return numbered[0] if numbered else name.partition("/")[0]


def _codes(owner: str, is_clear: bool) -> Iterator[str]:
    if is_clear:
        yield _short_code(owner)
    yield (code := _as_code(owner))
    for number in count(2):
        yield code[: LONGEST["code"] - len(f"_{number}")] + f"_{number}"


def _short_code(owner: str) -> str:
    """Return `BERT` for `BERT (ensemble) (Google)`."""
    return _as_code(re.split(r"(?<=.)[(\[（【]", owner)[0])


def _as_code(text: str) -> str:
    """Return the text's letters and digits of any script, with a hyphen for the rest."""
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" or c in "+._" else "-" for c in text)
    return re.sub("-+", "-", kept).lstrip("-+._")[: LONGEST["code"]].rstrip("-._") or "team"
