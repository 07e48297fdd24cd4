from django import template

from tasks.tables.html import to_html, to_tab_separated

register = template.Library()
register.filter("as_html", to_html)
register.filter("as_tab_separated", to_tab_separated)
