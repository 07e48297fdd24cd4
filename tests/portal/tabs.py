"""A form as a browser's tab holds it, for tests of pages that were opened some time ago."""

from urllib.parse import urljoin

import lxml.html


class Tab:
    """Opens a page, and later sends the form that has this field, with all that it held."""

    def __init__(self, client, url, field):
        self.client, self.field = client, field
        self._read(client.get(url))

    def save(self, **typed):
        """None unticks a box. If the answer shows the form again, the tab then holds that."""
        data = {name: value for name, value in (self.values | typed).items() if value is not None}
        answer = self.client.post(self.action, data, follow=True)
        if not answer.redirect_chain:
            self._read(answer)
        return answer

    def _read(self, answer):
        page = lxml.html.fromstring(answer.text)
        form = next(form for form in page.forms if self.field in form.inputs)
        self.action, self.values = urljoin(answer.request["PATH_INFO"], form.action), {}
        for name, value in form.form_values():
            sent = value.removeprefix("\n").replace("\n", "\r\n")
            self.values.setdefault(name, []).append(sent)
