"""The Django project, its apps, and the `formalrun` command."""
