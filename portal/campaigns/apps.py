from django.apps import AppConfig
from django.utils.translation import gettext

from tasks.i18n import translate_with


class CampaignsConfig(AppConfig):
    name = "portal.campaigns"

    def ready(self) -> None:
        translate_with(gettext)
