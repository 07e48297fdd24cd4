"""A gold that was dropped and has no task yet, and what the task types make of it."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from django.core.signing import BadSignature, Signer

from portal.campaigns.models import Campaign, FileSet
from tasks.general.proposals import Proposal, Proposing
from tasks.reading.archives import is_zip, require_readable_names, unpack
from tasks.reading.files import File
from tasks.reading.text import decode
from tasks.registry import task_type, type_names

NO_PROPOSAL = Proposal({}, 0)


def keep_draft(campaign: Campaign, files: Sequence[File]) -> str:
    """The key by which this campaign's organizers, and no others, find the files again."""
    plain = unpack(files)
    # Refused here, since the next page cannot change the encoding.
    require_readable_names(plain)
    for file in plain:
        if not is_zip(file):
            decode(file)
    return _signer(campaign).sign(FileSet.objects.store(plain).digest)


def find_draft(campaign: Campaign, key: str) -> FileSet | None:
    try:
        return FileSet.objects.filter(digest=_signer(campaign).unsign(key)).first()
    except BadSignature:
        return None


@lru_cache(maxsize=16)
def proposals(digest: str) -> Mapping[str, Proposal]:
    """By type, the most confident first. One that has no proposal can still be set up by hand."""
    files, found = FileSet.objects.get(digest=digest).unpacked(), {}
    for name in type_names():
        if issubclass(kind := task_type(name), Proposing):
            found[name] = kind.propose(files) or NO_PROPOSAL
    return dict(sorted(found.items(), key=lambda pair: -pair[1].confidence))


def _signer(campaign: Campaign) -> Signer:
    return Signer(sep=".", salt=f"quickstart-{campaign.pk}")
