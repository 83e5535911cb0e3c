import re

from docs import make_reference as reference


def undocumented_arguments(documented):
    """Those that neither its docstring nor that of a class that it inherits from names."""
    owners = [documented, *documented.mro()] if documented.is_class else [documented]
    names = [each.name for each in reference.parameters(documented)]
    text = " ".join(owner.docstring.value for owner in owners if owner.docstring)
    return [name for name in names if not re.search(rf"\b{name}\b", text)]


def test_the_page_is_current():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page()


def test_every_public_name_describes_its_arguments():
    objects = [each for found in reference.public_objects().values() for each in found.values()]
    objects += [method for each in objects if each.is_class for method in reference.methods(each)]
    gaps = {each.path: undocumented_arguments(each) for each in objects}
    assert {path: names for path, names in gaps.items() if names} == {}
