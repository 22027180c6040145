"""A list of the languages, each under its own name."""

from hemiface.language import NAMES, Language
from hemiface.screens.forms import Choice


class LanguageChoice(Choice):
    def __init__(self, name: str, language: Language = "en") -> None:
        super().__init__(name, {own_name: code for code, own_name in NAMES.items()})
        self.setToolTip(name)
        self.choose(language)

    @property
    def language(self) -> Language:
        return list(NAMES)[self.currentIndex()]
