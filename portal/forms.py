"""`{{ form }}` in Bootstrap's markup, and the field through which files come in."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.forms.renderers import TemplatesSetting
from django.utils.safestring import SafeString

from tasks.reading.files import File, clean_name


class BootstrapField(forms.BoundField):
    def build_widget_attrs(self, attrs: Any, widget: Any = None) -> dict[str, Any]:
        widget = widget or self.field.widget
        if isinstance(widget, forms.RadioSelect):
            style = ""
        elif isinstance(widget, forms.CheckboxInput):
            style = "form-check-input"
        else:
            style = "form-select" if isinstance(widget, forms.Select) else "form-control"
        classes = [widget.attrs.get("class"), style, "is-invalid" if self.errors else ""]
        return {
            **super().build_widget_attrs(attrs, widget),
            "class": " ".join(filter(None, classes)),
        }

    def label_tag(
        self, contents: Any = None, attrs: Any = None, label_suffix: Any = None, tag: Any = None
    ) -> SafeString:
        return super().label_tag(contents, {"class": "form-label", **(attrs or {})}, "", tag)


class BootstrapRenderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"
    bound_field_class = BootstrapField


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    """Several uploads, cleaned into the files that task types read."""

    widget = _FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[File]:
        if self.required and not data:
            raise forms.ValidationError(self.error_messages["required"], code="required")
        return [as_file(upload) for upload in data or []]


def as_file(upload: "UploadedFile[bytes]") -> File:
    return File(clean_name(upload.name or ""), upload.read())
