"""Countries by their two-letter codes of ISO 3166, however a source names them."""

import re
from functools import cache

# What Web of Science, Scopus and people write, where ISO 3166 has another name.
_OTHER_NAMES = {
    "AE": ("U Arab Emirates", "UAE"),
    "BA": ("Bosnia & Herceg",),
    "BN": ("Brunei",),
    "CD": ("Dem Rep Congo", "Democratic Republic Congo", "Democratic Republic of the Congo"),
    "CF": ("Cent Afr Republ",),
    "CG": ("Rep Congo",),
    "CI": ("Cote Ivoire", "Cote d'Ivoire", "Ivory Coast"),
    "CN": ("Peoples R China", "PR China"),
    "CV": ("Cape Verde",),
    "DE": ("Fed Rep Ger",),
    "DO": ("Dominican Rep",),
    "GB": ("England", "Scotland", "Wales", "North Ireland", "Northern Ireland", "UK"),
    "KR": ("Korea", "Republic of Korea"),
    "LY": ("Libyan Arab Jamahiriya",),
    "MK": ("Macedonia",),
    "MO": ("Macau",),
    "NL": ("The Netherlands",),
    "PG": ("Papua N Guinea",),
    "PS": ("Palestine",),
    "RU": ("Russia",),
    "SZ": ("Swaziland",),
    "TR": ("Turkey", "Turkiye"),
    "TT": ("Trinidad Tobago",),
}
_NAME_FIELDS = ("alpha_2", "alpha_3", "name", "official_name", "common_name")


def code_of(country: str) -> str | None:
    """The code of a `country` that is given by a code or an English name; None if it is unknown."""
    return _codes().get(_compared(country))


def name_of(code: str) -> str:
    """The usual English name of the country with this `code`. Any other text stays as it is."""
    import pycountry

    country = pycountry.countries.get(alpha_2=code)
    return getattr(country, "common_name", country.name) if country else code


@cache
def _codes() -> dict[str, str]:
    import pycountry

    names = [(name, code) for code, others in _OTHER_NAMES.items() for name in others]
    for country in pycountry.countries:
        names += [
            (getattr(country, field, country.name), country.alpha_2) for field in _NAME_FIELDS
        ]
    return {_compared(name): code for name, code in names}


def _compared(name: str) -> str:
    return re.sub(r"\W+", "", name.casefold().replace("&", "and"))
