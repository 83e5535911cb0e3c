"""The core's tasks, data sets and formats, registered as any plugin's are."""

from citebench.hooks import DatasetSpec, FormatSpec, Signature, TaskSpec, hookimpl

_PAPERSCAPE = "George and Knegjens, Paperscape, doi:10.5281/zenodo.10052 (ODbL 1.0)"
_OPENALEX_HEADERS = (
    ["referenced_works"],
    ["counts_by_year"],
    ["counts_by_year.year"],
    ["id", "authorships"],
    ["id", "authorships.author.id"],
    ["id", "authorships.author.display_name"],
    ["Work ID", "Citation count"],
    ["Work ID", "Author IDs"],
)
_SCOPUS_HEADERS = (
    ["EID", "Title", "Year"],
    ["EID", "Source title"],
    ["Author(s) ID", "Title", "Year"],
    ["Source title", "Page start", "Title", "Year"],
    ["Source title", "Cited by", "Link", "Year"],
    ["来源出版物名称", "年份"],
    ["Название источника", "Год"],
)
_DIMENSIONS_HEADERS = [
    ["Publication ID", other] for other in ("PubYear", "Cited references", "Dimensions URL")
]
_TABLES = "citebench.data.formats.sheets:chunks"
# After any comments, lines of two cells that each have a digit.
_CELL = r"(?=[^\s,;]*\d)[^\s,;]++"
_PAIR = rf"[ \t]*+{_CELL}[ \t,;]++{_CELL}[ \t,;]*+$"
_NO_ROWS = r"(?:[#%].*+\n|[ \t,;]*+\n)*+"
_PAIRS = rf"\A{_NO_ROWS}{_PAIR}{_NO_ROWS}(?:{_PAIR}|\Z)"


@hookimpl
def register_tasks() -> list[TaskSpec]:
    return [
        TaskSpec(
            "impact",
            "citebench.tasks.citations.impact:Impact",
            "Each paper's citations in the next H years",
            "sequence",
        ),
        TaskSpec(
            "sequence",
            "citebench.tasks.citations.sequence:Sequence",
            "The same, through each of those years",
        ),
        TaskSpec(
            "cold-start",
            "citebench.tasks.citations.cold_start:ColdStart",
            "The same for new papers, not yet cited",
        ),
        TaskSpec(
            "source-tracing",
            "citebench.tasks.tracing.task:SourceTracing",
            "Which of a paper's references it grew from",
            holds="documents",
        ),
        TaskSpec(
            "sentiment",
            "citebench.tasks.sentiment.task:Sentiment",
            "Clusters of papers, by how the sentiment of their citations changes",
            holds="sentiments",
        ),
    ]


def _table(name: str, label: str, *headers: list[str]) -> FormatSpec:
    """An export that `formats.sheets.exports` describes, and that has one of these `headers`."""
    signatures = [Signature(label, columns=columns, yearly=True) for columns in headers]
    summary = label[0].upper() + label[1:]
    return FormatSpec(name, _TABLES, summary, streams=True, signatures=signatures)


def _vendors_formats() -> list[FormatSpec]:
    """One reader takes them all, so references are resolved across the files of all."""
    scopus = [Signature("a Scopus export", columns=columns) for columns in _SCOPUS_HEADERS]
    wos = [
        Signature("Web of Science plain text", pattern=r"\AFN .*\nVR |^PT [A-Z] *\n[A-Z]\w "),
        Signature("Web of Science tab-delimited", columns=["PT", "AU", "TI"], pattern="\t"),
        Signature("a table of Web of Science's tags", columns=["AU", "TI", "PY"]),
        Signature("a Web of Science sheet", columns=["Article Title", "UT (Unique WOS ID)"]),
        Signature("a Web of Science sheet", columns=["Article Title", "Cited References"]),
        Signature(
            "a Web of Science citation report",
            columns=["Title", "Total Citations", "Average per Year"],
            yearly=True,
        ),
    ]
    ris = [Signature("RIS", pattern=r"^TY  ?- .*\n+[A-Z]\w  ?-")]
    bibtex = [Signature("BibTeX", pattern=r"^[ \t]*+@\w++[ \t]*+[{(][^=\n]{,200},\s*+[\w-]++\s*+=")]
    formats = [
        ("scopus", "Scopus's CSV export", scopus),
        ("wos", "Web of Science's plain text, tables and citation report", wos),
        ("ris", "RIS, with the references that Scopus puts there", ris),
        ("bibtex", "BibTeX, with the references of Scopus and Web of Science", bibtex),
    ]
    target = "citebench.data.formats.vendors:chunks"
    return [
        FormatSpec(name, target, summary, streams=True, signatures=signatures)
        for name, summary, signatures in formats
    ]


@hookimpl
def register_formats() -> list[FormatSpec]:
    return [
        FormatSpec(
            "csv",
            _TABLES,
            "Papers with citations or yearly counts, as CSV, workbooks or Parquet",
            streams=True,
            signatures=[
                Signature(
                    "a Scopus citation overview",
                    columns=["Publication Year", "Document Title", "Journal Title"],
                    yearly=True,
                )
            ],
        ),
        _table("lens", "a Lens export", ["Lens ID", "Title"], ["Lens ID", "References"]),
        _table("dimensions", "a Dimensions export", *_DIMENSIONS_HEADERS),
        _table(
            "icite",
            "an iCite table",
            ["PMID", "Cited By", "References"],
            ["PMID", "relative_citation_ratio"],
            ["PMID", "RCR"],
            ["citing", "referenced"],
        ),
        _table("publish-or-perish", "a Publish or Perish export", ["Cites", "CitesPerYear"]),
        _table("ieee", "an IEEE Xplore export", ["Document Title", "Article Citation Count"]),
        FormatSpec(
            "edges",
            _TABLES,
            "Citing and cited ids without a header, and the papers' dates, as SNAP has them",
            streams=True,
            signatures=[Signature("a list of pairs without a header", pattern=_PAIRS)],
        ),
        FormatSpec(
            "ids",
            "citebench.data.formats.id_lists:chunks",
            "DOIs, PMIDs or ids of OpenAlex in plain text, for --lookup",
            streams=True,
        ),
        FormatSpec(
            "openalex",
            "citebench.data.formats.openalex:chunks",
            "OpenAlex's works: API pages, snapshot, CSV exports and saved tables",
            streams=True,
            signatures=[
                Signature("OpenAlex's works", keys=["publication_year"], pattern=r"openalex\.org"),
                Signature("OpenAlex's works", keys=["publication_year", "referenced_works"]),
                *(
                    Signature("a table of OpenAlex's works", columns=columns)
                    for columns in _OPENALEX_HEADERS
                ),
                Signature("OpenAlex's merged ids", columns=["id", "merge_into_id"]),
                Signature("OpenAlex's deleted ids", columns=["work_id", "deleted_date"]),
            ],
        ),
        FormatSpec(
            "s2ag",
            "citebench.data.formats.s2ag:chunks",
            "Semantic Scholar's API, and its shards of papers, abstracts and citations",
            streams=True,
            signatures=[
                Signature("a shard of Semantic Scholar", keys=["corpusid"]),
                Signature("a shard of Semantic Scholar", keys=["citingcorpusid"]),
                Signature("an answer of Semantic Scholar's API", keys=["paperId"]),
            ],
        ),
        FormatSpec(
            "crossref",
            "citebench.data.formats.crossref:chunks",
            "Crossref's works, from its API or its dump",
            streams=True,
            signatures=[
                Signature("Crossref's works", keys=["DOI", key])
                for key in ("date-parts", "message-type")
            ],
        ),
        FormatSpec(
            "icite-api",
            "citebench.data.formats.icite:chunks",
            "Answers of iCite's API",
            streams=True,
            signatures=[
                Signature("an answer of iCite's API", keys=["pmid", key])
                for key in ("cited_by", "citedByPmidsByYear", "relative_citation_ratio")
            ],
        ),
        FormatSpec(
            "opencitations",
            "citebench.data.formats.opencitations:chunks",
            "OpenCitations' Index, with or without the papers of its Meta",
            streams=True,
            signatures=[
                Signature("OpenCitations' Index", columns=["citing", "cited", "creation"]),
                Signature("OpenCitations' Index", keys=["citing", "cited", "creation"]),
                Signature("OpenCitations' Meta", columns=["id", "author", "pub_date", "venue"]),
                Signature("OpenCitations' Meta", keys=["id", "author", "pub_date", "venue"]),
            ],
        ),
        FormatSpec(
            "aminer",
            "citebench.data.formats.aminer:chunks",
            "AMiner's citation network, as text or JSON",
            streams=True,
            signatures=[
                Signature("AMiner's JSON", keys=["n_citation"]),
                Signature("AMiner's text", pattern=r"\A[\d\s]*+#(?:\*|index)"),
            ],
        ),
        *_vendors_formats(),
        FormatSpec("vispub", "citebench.data.formats.vispub:read", "The files of vispubdata.org"),
        FormatSpec(
            "hepth",
            "citebench.data.formats.hepth:read",
            "The abstracts and citations of the KDD Cup 2003",
        ),
        FormatSpec(
            "paperscape", "citebench.data.formats.paperscape:read", "Paperscape's yearly files"
        ),
        FormatSpec(
            "infosys", "citebench.data.formats.infosys:read", "The files of the data set infosys"
        ),
        FormatSpec("ogbn-arxiv", "citebench.data.formats.ogbn_arxiv:read", "OGB's ogbn-arxiv"),
        FormatSpec("gwas", "citebench.data.formats.gwas:read", "The files of the data set gwas"),
        FormatSpec(
            "finance", "citebench.data.formats.finance:read", "The file of the data set finance"
        ),
        FormatSpec(
            "tei",
            "citebench.data.formats.pst:read",
            "GROBID's TEI files, alone or as the PST release",
            signatures=[Signature("GROBID's TEI", pattern=r"\A\s*+(?:<\?[^>]*+>\s*+)*+<TEI\b")],
        ),
        FormatSpec(
            "polarities",
            "citebench.data.formats.polarities:read",
            "Citation sentiments, as CSV or Athar's files",
            signatures=[Signature("sentiments", columns=["citing", "cited", "year", "polarity"])],
        ),
    ]


@hookimpl
def register_datasets() -> list[DatasetSpec]:
    return [
        DatasetSpec(
            "demo",
            "citebench.data.corpus.simulate:simulate",
            "Small simulated data for every task; needs no download",
        ),
        DatasetSpec(
            "vispub",
            "citebench.data.datasets.manifest:vispub",
            "IEEE VIS papers, 1990-2023",
            format="vispub",
            last_full_year=2023,
            test_year=2018,
            cohorts=5,
            horizon=5,
            credit="Isenberg et al., vispubdata.org, TVCG 2017; "
            "Hao et al., Thirty-two Years of IEEE VIS, TVCG 2022",
        ),
        DatasetSpec(
            "hepth",
            "citebench.data.datasets.manifest:hepth",
            "arXiv's high-energy physics theory, 1992 to April 2003",
            format="hepth",
            last_full_year=2002,
            test_year=1999,
            horizon=3,
            credit="Gehrke, Ginsparg and Kleinberg, KDD Cup 2003; "
            "Leskovec, Kleinberg and Faloutsos, KDD 2005",
        ),
        DatasetSpec(
            "arxiv-1996",
            "citebench.data.datasets.manifest:arxiv_1996",
            "All of arXiv, 1991-1996",
            format="paperscape",
            mirror_folder="arxiv",
            last_full_year=1996,
            test_year=1994,
            horizon=2,
            credit=_PAPERSCAPE,
        ),
        DatasetSpec(
            "arxiv",
            "citebench.data.datasets.manifest:arxiv",
            "All of arXiv, 1991-2017",
            format="paperscape",
            last_full_year=2016,
            test_year=2011,
            horizon=5,
            credit=_PAPERSCAPE,
        ),
        DatasetSpec(
            "infosys",
            "citebench.data.datasets.manifest:infosys",
            "Eleven journals of information systems, 1977-2025",
            format="infosys",
            last_full_year=2024,
            first_test_year=2015,
            test_year=2021,
            horizon=3,
            credit="Collected by Carlos Denner Santos from OpenAlex (Priem et al., 2022; CC0)",
        ),
        DatasetSpec(
            "arxiv-cs",
            "citebench.data.datasets.manifest:arxiv_cs",
            "arXiv's computer science, 1990-2020, without text or authors",
            format="ogbn-arxiv",
            last_full_year=2019,
            first_test_year=2013,
            test_year=2016,
            horizon=3,
            credit="Hu et al., Open Graph Benchmark, NeurIPS 2020, "
            "from the Microsoft Academic Graph",
        ),
        DatasetSpec(
            "gwas",
            "citebench.data.datasets.manifest:gwas",
            "Genome-wide association studies, 2005-2022, with outside counts and no graph",
            format="gwas",
            last_full_year=2021,
            first_test_year=2015,
            test_year=2018,
            horizon=3,
            credit="Reales and Wallace, Communications Biology 2023; counts from NIH's iCite",
        ),
        DatasetSpec(
            "finance",
            "citebench.data.datasets.manifest:finance",
            "Six journals of finance, 1997-2011, with outside counts and no graph",
            format="finance",
            last_full_year=2020,
            first_test_year=2008,
            test_year=2011,
            horizon=3,
            credit="Rose and Georg, Research Policy 2021; counts from Scopus",
        ),
        DatasetSpec(
            "demo",
            "citebench.data.datasets.demos:documents",
            "Simulated full texts",
            holds="documents",
        ),
        DatasetSpec(
            "pst",
            "citebench.data.datasets.manifest:pst",
            "Computer science papers with their sources, from the KDD Cup 2024",
            format="tei",
            holds="documents",
            credit="Zhang et al., PST-Bench, arXiv:2402.16009, and OAG-Bench, KDD 2024; "
            "labelled by graduate students",
        ),
        DatasetSpec(
            "demo",
            "citebench.data.datasets.demos:sentiments",
            "Simulated sentiments",
            holds="sentiments",
        ),
        DatasetSpec(
            "athar-context",
            "citebench.data.datasets.manifest:athar_context",
            "All sentences on 19 papers of the ACL Anthology",
            format="polarities",
            holds="sentiments",
            credit="Athar and Teufel, Detection of Implicit Citations for Sentiment Detection, "
            "2012; labelled by Awais Athar",
        ),
        DatasetSpec(
            "athar-sentiment",
            "citebench.data.datasets.manifest:athar_sentiment",
            "Citing sentences on 194 papers of the ACL Anthology",
            format="polarities",
            holds="sentiments",
            credit="Athar, Sentiment Analysis of Citations using Sentence Structure-Based "
            "Features, 2011; labelled by Awais Athar",
        ),
    ]
