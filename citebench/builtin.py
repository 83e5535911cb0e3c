"""The core's tasks, data sets and formats, registered as any plugin's are."""

from citebench.builtin_formats import bundled_formats
from citebench.hooks import DatasetSpec, FormatSpec, TaskSpec, hookimpl

_PAPERSCAPE = "George and Knegjens, Paperscape, doi:10.5281/zenodo.10052 (ODbL 1.0)"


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


@hookimpl
def register_formats() -> list[FormatSpec]:
    return bundled_formats()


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
