from portal.campaigns.models.campaign import Campaign, Event, Membership, Phase, Role
from portal.campaigns.models.content import Announcement, Audience, Milestone, Page, Resource
from portal.campaigns.models.files import FileSet
from portal.campaigns.models.task import Basis, Feedback, GoldVersion, OfficialRule, Task

__all__ = [
    "Announcement",
    "Audience",
    "Basis",
    "Campaign",
    "Event",
    "Feedback",
    "FileSet",
    "GoldVersion",
    "Membership",
    "Milestone",
    "OfficialRule",
    "Page",
    "Phase",
    "Resource",
    "Role",
    "Task",
]
