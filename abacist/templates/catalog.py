"""The templates that an agent may offer."""

from collections.abc import Iterable

from abacist.errors import InputError
from abacist.templates.store import TemplateStore
from abacist.templates.template import Template, built_in


class TemplateCatalog:
    """The built-in ones and the user's own, which take the place of any with the same name."""

    def __init__(self, own: TemplateStore | Iterable[Template]) -> None:
        self._own = own if isinstance(own, TemplateStore) else tuple(own)
        if isinstance(self._own, tuple) and not all(isinstance(each, Template) for each in self._own):
            raise InputError("Templates must be Template objects. Make them with read_templates(source).")

    def templates(self) -> list[Template]:
        own = self._own.templates() if isinstance(self._own, TemplateStore) else self._own
        return list({template.name: template for template in (*built_in(), *own)}.values())
