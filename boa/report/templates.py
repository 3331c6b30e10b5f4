"""The pages' templates, with the filters that they share."""

from collections.abc import Callable
from typing import Any

from jinja2 import Template

from boa.model.words import number
from boa.report import words
from boa.tables.templates import templates_in


def template(name: str, **filters: Callable[..., Any]) -> Template:
    pages = templates_in("boa.report")
    pages.filters.update(number=number, capitalised=words.capitalised, **filters)
    return pages.get_template(name)
