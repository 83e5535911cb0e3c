import polars as pl
import pytest

from citebench.data.formats.vendors.resolver import Resolver, with_first_authors

DRIFT = "Tidal drift of paper lanterns, in shallow bays"
FIELDS = ("doi", "author", "year", "volume", "page", "article_number", "title")
RECORDS = {
    "drift": ("10.5555/(sici)1<2>3.0.co;2-x", "Quill, Ada", 2015, "3", "11", None, DRIFT),
    "wick": (
        None,
        "van der Søbø B.",
        2017,
        "5",
        "S40",
        None,
        "Wick length [Longueur de la mèche des lanternes]",
    ),
    "numbered": ("10.5555/n", "Li, Dov", 2019, "7", None, "052511", "Short"),
    "talk": (None, "Lin, Nia", 2019, None, "77", None, "Knots"),
    "first reply": (
        None,
        "Marsh, B",
        2020,
        "8",
        "1",
        None,
        "A reply to the editor of this journal",
    ),
    "second reply": (
        None,
        "Marsh, C",
        2020,
        "8",
        "1",
        None,
        "A reply to the editor of this journal",
    ),
    "handbook": (None, "Tennick, D", 2018, None, None, None, "A handbook of all floating lights"),
    "proceedings": (None, None, 2018, None, None, None, "Proceedings of the lantern society"),
}
FOUND = {
    "Other X, 1999, ELSEWHERE, DOI 10.5555/(SICI)1<2>3.0.CO;2-X": "drift",
    "[Anonymous], DOI [10.5555/old, DOI 10.5555/N]": "numbered",
    "Li, D., (2019) Lanterns. , https://doi.org/10.5555/n.": "numbered",
    "QUILL A, 2015, OTHER NAME, V3, P11": "drift",
    "Quill, A, 2015, J LANTERN STUD, V3, P11, DOI 10.5555/mistyped": "drift",
    "Quill Ada., 2015, J LANTERN STUD, V3, P11": "drift",
    "VANDERSOBO B, 2017, J LANTERN STUD, V5, pS40": "wick",
    "van der Sobo B, 2017, J LANTERN STUD, V5, pS40": "wick",
    "Li D, 2019, J LANTERN STUD, V7, P52511": "numbered",
    "Li D., 2019, J LANTERN STUD, V7": "numbered",
    "Lin N, 2019, J LANTERN STUD, P77": "talk",
    "Quill A., TIDAL DRIFT OF PAPER-LANTERNS IN SHALLOW BAYS, (2015)": "drift",
    f"Kwill A., Li D., {DRIFT}, Lanterns, (2015)": "drift",
    f"Quill, A., {DRIFT} (2015) Lanterns, 9 (2016)": "drift",
    "Quill A., Tidal drift of <i>paper</i> lanterns in shallow bays, (2015)": "drift",
    "Sobo B., Longueur de la meche des lanternes, (2017)": "wick",
    "Quill, A., (2015) J. Lantern Stud., 3 (2), pp. 11-20": "drift",
    "Quill A., J. Lantern Stud., 3, 2, pp. 11-20, (2015)": "drift",
    "Tennick D., Chapter on oil and waxes, A handbook of all floating lights, (2018)": "handbook",
    "talk": "talk",
}
OUTSIDE = [
    "Quill A, 2016, J LANTERN STUD, V3, P11",
    "Quill A, 2015, J LANTERN STUD, V4, P11",
    "Quill A, 2015, J LANTERN STUD, V3, P110",
    "Quill A, 2015, J LANTERN STUD, V3",
    "Quillan A, 2015, J LANTERN STUD, V3, P11",
    "Li X, 2019, J LANTERN STUD, V7",
    "Li D, 2019, J OTHER STUD, V7",
    "Li D, 2019, J LANTERN STUD, V7, DOI 10.5555/another",
    "Li N, 2019, J LANTERN STUD, P77",
    "Marsh B, 2020, J LANTERN STUD, V8, P1",
    "Marsh B., A reply to the editor of this journal, (2020)",
    f"Quill A., {DRIFT}, (2016)",
    f"Quill A., More on the {DRIFT}, (2015)",
    f"Quill A., {DRIFT}: a correction, (2015)",
    "Li D., A chapter on oils and waxes, A handbook of all floating lights, (2018)",
    "Li D., Oil, Proceedings of the lantern society, (2018)",
    "",
]


@pytest.fixture(scope="module")
def resolver():
    records = pl.DataFrame(list(RECORDS.values()), FIELDS, orient="row").with_columns(
        pl.col("year").cast(pl.Int32),
        id=pl.Series(RECORDS.keys()),
        paper=pl.int_range(pl.len()),
        venue=pl.lit("Journal of Lantern Studies"),
        short_venue=pl.lit("J LANTERN STUD"),
    )
    return Resolver(with_first_authors(records))


@pytest.fixture(scope="module")
def resolved(resolver):
    texts = [*FOUND, *OUTSIDE]
    papers = resolver.resolve(pl.Series(texts), pl.Series(range(len(texts))))
    names = dict(enumerate(RECORDS))
    return {text: names.get(paper) for text, paper in zip(texts, papers, strict=True)}


@pytest.mark.parametrize("text", FOUND)
def test_a_reference_finds_its_record(resolved, text):
    assert resolved[text] == FOUND[text]


@pytest.mark.parametrize("text", OUTSIDE)
def test_a_near_miss_or_a_tie_finds_none(resolved, text):
    assert resolved[text] is None


def test_a_volume_alone_is_not_enough_from_a_record_that_cites_by_doi(resolver):
    texts = pl.Series(["Li D, 2019, J LANTERN STUD, V7", "Other X, DOI 10.5555/another"])
    assert resolver.resolve(texts, pl.Series([0, 0])).to_list() == [None, None]
