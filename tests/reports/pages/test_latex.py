import re

from citebench.reports.pages.latex import latex_table
from citebench.reports.pages.tables import RANK, Cell, Table


def test_numbers_are_right_aligned_and_text_stays_text():
    table = Table(
        [RANK, "Model", "MALE", "Kind"], [["1", r"a_b \x", Cell("0.5", bold=True), "5%&"]]
    )
    assert latex_table(table).splitlines() == [
        r"\begin{tabular}{rlrl}",
        r"\toprule",
        r"\# & Model & MALE & Kind \\",
        r"\midrule",
        r"1 & a\_b \textbackslash{}x & \textbf{0.5} & 5\%\& \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


def test_a_long_title_wraps_to_the_width_of_its_column():
    table = Table(["Model", "arxiv-cs 2013 & later"], [["mine", "0.5"]])
    assert r"Model & \shortstack[r]{arxiv-cs \\ 2013 \& \\ later} \\" in latex_table(table)


def test_a_wide_table_is_split_and_each_part_names_the_rows():
    scores = [f"0.{number:03}" for number in range(25)]
    text = latex_table(Table([RANK, "Model", *scores], [["1", "mine", *scores]]))
    parts = re.findall(r"^1 & mine & (.*) \\\\$", text, re.MULTILINE)
    # The rank and the name take 10.8 of the 85 characters, and each score takes 7.4.
    assert [part.split(" & ") for part in parts] == [scores[:10], scores[10:20], scores[20:]]
    assert text.count(r"\begin{tabular}") == text.count(r"\end{tabular}") == 3


def test_a_name_wider_than_the_page_never_stands_without_a_score():
    name = "x" * 100
    text = latex_table(Table(["Model", "a", "b"], [[name, "1", "2"]]))
    assert re.findall(rf"^{name}(.*) \\\\$", text, re.MULTILINE) == [" & 1", " & 2"]


def test_each_part_repeats_all_columns_that_tell_the_rows_apart():
    rows = [["hepth", model * 70, "0.1", "0.2"] for model in "ab"]
    text = latex_table(Table(["Data", "Model", "low", "high"], rows))
    assert r"Data & Model & low \\" in text
    assert r"Data & Model & high \\" in text


def test_quotation_marks_open_and_close():
    assert r"``best of 8'' \\" in latex_table(Table(["Row"], [['"best of 8"']]))
