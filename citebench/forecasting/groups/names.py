"""A person's name apart from how it is written, and its shorter forms."""

import re
import unicodedata
from itertools import product
from typing import NamedTuple

_SUFFIX = re.compile(r"[,\s]+(Jr|Sr|II|III|IV)\b\.?", re.IGNORECASE)
_BETWEEN_GIVEN_NAMES = re.compile(r"[\s.\-\u2010]+")
_NO_LETTER = re.compile(r"[\s.'\u2019\-\u2010]+")
_NO_PERSON = re.compile(
    r"[\d/:@()\[\]]|\b(?:collaborat\w+|consortium|group|team|committee|network|investigators)\b",
    re.IGNORECASE,
)
_VOWEL = re.compile("[AEIOUY]")
_MOST_INITIALS = 3
# The shorter forms double with each given name.
_MOST_GIVEN_NAMES = 4


class PersonName(NamedTuple):
    """A name in lower case and without punctuation. A `given` name of one letter is an initial."""

    surname: str
    given: tuple[str, ...]

    @property
    def stem(self) -> str:
        """The surname and the first initial without accents, which all forms of a name share."""
        return _without_accents(f"{self.surname} {self.given[0][0]}")

    def shorter_forms(self) -> set["PersonName"]:
        """The name with initials for given names, with fewer of them, or without its accents."""
        choices = [{name, name[0]} for name in self.given]
        forms = set()
        for kept in range(1, len(self.given) + 1):
            # Xiao is no short form of Xiao Min, as Juan is of Juan I.
            drops_a_name = any(len(name) > 1 for name in self.given[kept:])
            for given in product(*choices[:kept]):
                if not (drops_a_name and len(given[-1]) > 1):
                    plain = tuple(map(_without_accents, given))
                    forms.add(PersonName(self.surname, given))
                    forms.add(PersonName(_without_accents(self.surname), plain))
        return forms - {self}


def parse_name(spelling: str) -> PersonName | None:
    """The name in a `spelling` such as "Quill, Ada B.", "Quill AB" or "A. B. Quill".

    It is None for an id, an organisation, or a single word.
    """
    if _NO_PERSON.search(spelling) or spelling.count(",") > 1 + bool(_SUFFIX.search(spelling)):
        return None
    suffix = "".join(_SUFFIX.findall(spelling))
    surname, rest = _surname_and_rest(_SUFFIX.sub("", spelling))
    given = [
        name.casefold()
        for word in _BETWEEN_GIVEN_NAMES.split(rest)
        for name in (word if _is_initials(word, surname) else [word])
        if name
    ]
    letters = _NO_LETTER.sub("", surname).casefold()
    if not (letters and 0 < len(given) <= _MOST_GIVEN_NAMES):
        return None
    return PersonName(f"{letters} {suffix.casefold()}".strip(), tuple(given))


def _surname_and_rest(name: str) -> tuple[str, str]:
    if "," in name:
        surname, _, rest = name.partition(",")
        return surname, rest
    words = name.split() or [""]
    end = len(words)
    while end > 1 and _ends_a_name(words[end - 1], words[0]):
        end -= 1
    if end < len(words):
        return " ".join(words[:end]), " ".join(words[end:])
    return words[-1], " ".join(words[:-1])


def _ends_a_name(word: str, first_word: str) -> bool:
    """Whether a `word` is initials that follow a surname, as "J.-V." and "JV" do."""
    parts = _BETWEEN_GIVEN_NAMES.split(word)
    return all(_is_initials(part, first_word) for part in parts if part)


def _is_initials(word: str, surname: str) -> bool:
    if len(word) == 1:
        return True
    # Where all is in capitals, LI may be a name.
    may_be_a_name = surname.isupper() and _VOWEL.search(word)
    return word.isupper() and len(word) <= _MOST_INITIALS and not may_be_a_name


def _without_accents(text: str) -> str:
    if text.isascii():
        return text
    letters = unicodedata.normalize("NFD", text)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
