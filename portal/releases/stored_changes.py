"""A release's changes are worked out as it is published: two records are too much for a request."""

import io
from typing import IO

from django.conf import settings
from django.utils import translation
from pydantic import TypeAdapter

from portal.campaigns import storage
from portal.releases.changes import Changes, Section
from portal.releases.models import Release

_BY_LANGUAGE = TypeAdapter(dict[str, list[Section]])


def store_changes(changes: Changes, new: Release) -> None:
    """Sets the digests of `new`, which is not saved yet."""
    sections = {}
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            sections[language] = changes.sections()
    new.changes_digest = storage.put(_BY_LANGUAGE.dump_json(sections, exclude_defaults=True))
    new.changed_scores_digest = storage.put(changes.scores_csv())


def sections(old: Release, new: Release) -> list[Section]:
    if not new.changes_digest:
        return Changes(old.packed(), new.packed()).sections()
    stored = _BY_LANGUAGE.validate_json(storage.get(new.changes_digest))
    return stored.get(translation.get_language() or "en", stored["en"])


def scores_csv(old: Release, new: Release) -> IO[bytes]:
    if not new.changed_scores_digest:
        return io.BytesIO(Changes(old.packed(), new.packed()).scores_csv())
    return storage.opened(new.changed_scores_digest)
