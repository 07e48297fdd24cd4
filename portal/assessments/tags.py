"""The tags of a task's items, and averaging its human scores over one of them."""

from collections.abc import Mapping

from django.utils.translation import gettext_noop

from portal.accounts.models import User
from portal.campaigns.models import Basis, Task
from portal.campaigns.parse_cache import parsed_gold, parsed_sheet
from tasks.judging.base import Judging
from tasks.problems import Fault, Refused, quoted

NO_SUCH_TAG = Fault(
    "no-such-tag",
    gettext_noop(
        "The items have no tag {value}. If it is a field of the gold, add it to the task's "
        "option tags."
    ),
)
UNTAGGED_ITEM = Fault(
    "untagged-item",
    gettext_noop("The item {item} has no value for the tag {value}. Give it one in the gold."),
)

ItemTags = Mapping[str, Mapping[str, str]]


def item_tags(task: Task, basis: Basis | None) -> ItemTags:
    """Return the items' tags on this basis. They replace those that units got when they were made.

    No file is read for a type whose tags never change.
    """
    reader = (basis or task).task_type()
    judging = reader.judging()
    if judging is None or task.sheet is None or type(judging).item_tags is Judging.item_tags:
        return {}
    try:
        gold = parsed_gold(reader, basis.gold.files) if basis else None
        return judging.item_tags(parsed_sheet(task.task_type(), task.sheet, task.documents), gold)
    except Refused:  # by an upgraded type; the dashboard says so
        return {}


def tag_names(task: Task, basis: Basis | None) -> list[str]:
    names = {subset.tag for subset in (basis or task).scheme().subsets}
    return sorted(names.union(*item_tags(task, basis).values()))


def set_average_over(task: Task, tag: str, organizer: User | None) -> None:
    """Make each human score the mean of this tag's means. With no tag, it is the plain mean.

    A task that has no items yet takes any tag. Its tables say so if the items then lack it.
    """
    if tag and task.sheet:
        basis = task.proposed_basis or task.basis
        if tag not in tag_names(task, basis):
            raise Refused(NO_SUCH_TAG(value=quoted(tag)))
        for item, tags in item_tags(task, basis).items():
            if not tags.get(tag):
                raise Refused(UNTAGGED_ITEM(item=item, value=quoted(tag)))
    if tag != task.average_over:
        task.average_over = tag
        task.save(update_fields=["average_over"])
        action = gettext_noop("Changed how the human scores of {task} are averaged")
        task.campaign.log(organizer, action, task=str(task))
