"""The `judgments` line of a campaign file."""

from portal.accounts.models import User
from portal.campaigns.models import Task
from tasks.reading.files import File


def import_judgments(task: Task, file: File, organizer: User | None) -> None:
    pass
