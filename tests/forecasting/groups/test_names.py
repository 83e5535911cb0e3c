import pytest

from citebench.forecasting.groups.names import PersonName, parse_name


@pytest.mark.parametrize(
    "spelling",
    ["Quill, A. B.", "Quill, AB", "Quill A.B.", "Quill AB", "QUILL, A.-B.", "A. B. Quill"],
)
def test_initials_however_they_are_written(spelling):
    assert parse_name(spelling) == PersonName("quill", ("a", "b"))


@pytest.mark.parametrize(
    ("spelling", "surname", "given"),
    [
        ("Ada B. Quill", "quill", ("ada", "b")),
        ("Okoro-Vale, Cleo", "okorovale", ("cleo",)),
        ("van der Marsh B.-C.", "vandermarsh", ("b", "c")),
        ("Vale C., Jr.", "vale jr", ("c",)),
        ("WANG, LI", "wang", ("li",)),
    ],
)
def test_surname_and_given_names(spelling, surname, given):
    assert parse_name(spelling) == PersonName(surname, given)


@pytest.mark.parametrize(
    "spelling",
    ["https://openalex.org/A1", "Wei Chen 0001", "ABC Consortium", "Quill", "A, B, C", ", ", "Jr"],
)
def test_what_is_no_persons_name(spelling):
    assert parse_name(spelling) is None


def test_shorter_forms_keep_every_given_name_that_is_spelt_out():
    forms = PersonName("yang", ("xiao", "min")).shorter_forms()
    assert {form.given for form in forms} == {("x",), ("x", "m"), ("xiao", "m"), ("x", "min")}
