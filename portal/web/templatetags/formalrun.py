"""The template tags and filters of all pages."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from html import escape
from typing import Any
from uuid import uuid4

from django import template
from django.conf import settings
from django.utils.html import format_html
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

from portal.assessments.models import Round
from portal.campaigns.models import Campaign, Task
from portal.campaigns.times import show_time
from portal.teams.access import viewer_of
from portal.teams.permissions import Viewer
from portal.web.assessor.screen import seats_of
from portal.web.forms import FORM_ID
from portal.web.organizer.navigation import campaign_menu, task_menu
from tasks.item_view import Piece, Span
from tasks.judging.checks import Rule
from tasks.judging.forms import Form
from tasks.judging.questions import BaseQuestion, Grades, Texts

register = template.Library()

# Raw HTML stays text, script links are refused, and no image is fetched from another host.
_markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


@register.filter
def markdown(text: str) -> SafeString:
    return SafeString(_markdown.render(text))


@register.filter
def when(moment: datetime, campaign: Campaign) -> SafeString:
    """Return the time in the campaign's zone. In `.with-local-time`, a script adds the reader's."""
    shown = show_time(moment, campaign.timezone)
    local = moment.astimezone(campaign.zone)
    return format_html('<time datetime="{}">{}</time>', local.isoformat("T", "seconds"), shown)


@register.filter
def exactly_when(moment: datetime, campaign: Campaign) -> str:
    return show_time(moment, campaign.timezone, seconds=True)


@register.simple_tag
def form_id() -> SafeString:
    """Return the hidden input by which `is_resent` recognizes this copy of a form."""
    return format_html('<input type="hidden" name="{}" value="{}">', FORM_ID, uuid4())


@register.simple_tag
def task_url(route: str, task: Task, **more: Any) -> str:
    return task.url(route, **more)


@register.simple_tag
def round_url(route: str, round: Round, **more: Any) -> str:
    return round.url(route, **more)


@register.simple_tag(takes_context=True)
def link(context: template.RequestContext, url: str, label: str, css: str = "nav-link") -> str:
    """Return a navigation link, marked as active if it leads to the current page."""
    if context.request.path == url:
        return format_html(
            '<a class="{} active" aria-current="page" href="{}">{}</a>', css, url, label
        )
    return format_html('<a class="{}" href="{}">{}</a>', css, url, label)


@register.simple_tag(takes_context=True)
def section_link(context: template.RequestContext, url: str, label: str) -> str:
    """Return a navigation link that is also active on the pages below its own."""
    is_below = context.request.path.startswith(url) and context.request.path != url
    return link(context, url, label, "nav-link active" if is_below else "nav-link")


@register.inclusion_tag("organizer/_menu.html", takes_context=True)
def organizer_menu(context: template.RequestContext, subject: Campaign | Task) -> dict[str, Any]:
    menu = task_menu(subject) if isinstance(subject, Task) else campaign_menu(subject)
    current = (link for _, links in menu for link in links if link.covers(context.request.path))
    return {"menu": menu, "current": next(current, None)}


@register.inclusion_tag("organizer/manage/_preview_banner.html", takes_context=True)
def preview_banner(context: template.RequestContext) -> dict[str, Any]:
    """Show the banner that ends “View as a team” on error pages, which have no viewer."""
    route = context.request.resolver_match
    campaign = route and Campaign.objects.filter(slug=route.kwargs.get("campaign")).first()
    return {"viewer": viewer_of(context.request, campaign)} if campaign else {}


@register.simple_tag
def span_box(span: Span, extent: Span) -> SafeString:
    """Return a span's position within an extent, as the attributes of an SVG rect."""
    start = 100 * (span.start - extent.start) / extent.length if span.length else 0
    width = 100 * span.length / extent.length
    return format_html('x="{}%" width="{}%"', f"{start:.3f}", f"{width:.3f}")


@register.filter
def as_tokens(pieces: Iterable[Piece]) -> SafeString:
    """Return the tokens as HTML. A template's loop is too slow for thousands of them."""
    tokens = (
        f'<mark class="{escape(piece.role)}">{escape(piece.text)}</mark> '
        if piece.highlighted
        else f"<span>{escape(piece.text)}</span> "
        for piece in pieces
    )
    return SafeString("".join(tokens))


@register.filter
def as_passage(pieces: Iterable[Piece]) -> SafeString:
    return SafeString("".join(map(_piece, pieces)))


def _piece(piece: Piece) -> str:
    # A browser drops a raw CR, which would shift the offsets of every span after it.
    text = escape(piece.text).replace("\r", "&#13;")
    css = f' class="{escape(piece.role)}"' if piece.role else ""
    return f"<mark{css}>{text}</mark>" if piece.highlighted else text


@register.simple_tag
def has_mail_server() -> bool:
    return bool(settings.HAS_MAIL_SERVER)


@register.filter
def assesses(viewer: Viewer | None) -> bool:
    return isinstance(viewer, Viewer) and (viewer.is_assessor or seats_of(viewer).exists())


@register.filter
def grade_for(grades: Mapping[str, str] | str, question: str) -> str:
    return grades.get(question, "") if isinstance(grades, Mapping) else ""


@register.filter
def in_words(grades: Grades | str, form: Form) -> str:
    return form.in_words(grades) if isinstance(grades, Mapping) else ""


@register.inclusion_tag("parts/answer.html")
def answer(
    question: BaseQuestion, grades: Grades, texts: Texts, is_disputed: bool = False
) -> dict[str, Any]:
    """Show the answer to one question, as its kind does."""
    if (given := grades.get(question.name)) is None:
        return {"words": "–"}
    part = question.as_block("", given, texts)
    return {"part": part, "words": question.in_words(given), "is_disputed": is_disputed}


@register.inclusion_tag("parts/answer.html")
def passing_answers(
    question: BaseQuestion, rules: Mapping[str, Rule], texts: Texts
) -> dict[str, Any]:
    """Show which answers to one question pass a hidden check."""
    if (rule := rules.get(question.name)) is None:
        return {"words": "–"}
    part = question.as_block("", rule.marked, texts) if rule.marked else None
    return {"part": part, "words": rule.in_words()}
