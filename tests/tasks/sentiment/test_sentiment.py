from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_samples

import citebench
from citebench import CitebenchError, metrics
from citebench.data.datasets import demos
from citebench_sentiment.edr import dissipation_rates
from citebench_sentiment.kmeans import kmeans

CLEAN = """cited,citing,year,polarity
A,late,2003,n
A,x,2001,p
A,x,2001,o
A,x,2001,n
A,x,2001,p
A,torn,2002,p
A,torn,2002,n
A,mute,2002,o
"""


def read(text):
    Path("mine.csv").write_text(text, encoding="utf-8")
    return citebench.open_dataset("mine.csv", holds="sentiments").corpus


def test_the_five_measures():
    sentiments = read(CLEAN)
    assert sentiments.internal_sequences().select("citing", "flow", "count", "ratio").rows() == [
        ("x", [1, -1, 1], 1, 2 / 3),
        ("torn", [1, -1], 0, 0.5),
        ("late", [-1], -1, 0.0),
    ]
    assert sentiments.global_sequences().rows() == [("A", [2 / 3, 0.5, 0.0], 3, 0, 0, 0.5)]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: (
            "My labels\n\n" + text.replace(",", ";").replace("cited;citing", " Cited ;CITING")
        ),
        lambda text: (
            text.replace(",p\n", ",Positive\n")
            .replace(",n\n", ", NEG\n")
            .replace(",o\n", ",neutral\n")
        ),
        lambda text: (
            text.replace(",p\n", ",1.0\n")
            .replace(",n\n", ",-1\n")
            .replace(",o\n", ",0\n")
            .replace("2001", "2001-05-01")
        ),
    ],
)
def test_a_file_as_people_save_it(change):
    assert read(change(CLEAN)).fingerprint() == read(CLEAN).fingerprint()


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("A,y,2001,mixed", "'mixed'"),
        ("A,y,,p", "year of paper 'y'"),
        ("A,x,2005,p", "more than one year"),
        (",y,2001,p", "no cited"),
    ],
)
def test_a_faulty_row_is_named(row, message):
    with pytest.raises(CitebenchError, match=message):
        read(CLEAN + row)


def test_the_estimators_give_the_reference_values():
    rates = dissipation_rates(
        [np.array([0, 1, 0.5, 0, 1, 1, 0.25, 0]), np.array([0, 1, 0.5, 0, 1, 1, 0.25])]
    )
    assert rates[0] == pytest.approx(
        [0.0859403, 0.224664, 0.0462538, -0.0946118, 0.159003, 0.0550552, -0.0348957], rel=1e-5
    )
    assert rates[1] == pytest.approx(
        [0.0921328, 0.225013, 0.0244203, -4.62336e-06, 0.111794, 0.0389815, -0.058193], rel=1e-5
    )


@pytest.mark.parametrize("k", [2, 5, 9])
def test_k_means_and_silhouettes_agree_with_scikit_learn(k):
    points = np.random.default_rng(k).normal(size=(25, 3))
    labels = kmeans(points, k, 200, np.random.default_rng(0))
    inertia = sum(
        np.square(points[labels == each] - points[labels == each].mean(axis=0)).sum()
        for each in range(k)
    )
    assert inertia <= 1.05 * KMeans(k, n_init=50, random_state=0).fit(points).inertia_
    assert metrics.silhouettes(points, labels) == pytest.approx(silhouette_samples(points, labels))


def test_the_controls_tell_what_a_model_looks_at():
    data = demos.sentiments(24)
    edr, values, length = (
        citebench.run("sentiment", name, data, settings={"restarts": 10}).metrics["total"]
        for name in ("edr", "g-values", "length")
    )
    assert (values["shuffled_ari"], values["shuffled_silhouette"]) == (
        1,
        pytest.approx(values["silhouette"]),
    )
    assert edr["shuffled_ari"] < 0.8
    assert length["length_r2"] > 0.6 > values["length_r2"]
    assert edr["planted_ari"] > 0.4 > length["planted_ari"]


def test_short_sequences_are_counted_and_the_exhibits_hold_text_as_text(cli):
    sentences = demos.sentiments(6).sentences.with_columns(
        pl.col("cited").replace("s00001", "=<b>")
    )
    read(sentences.write_csv() + "short,x,2001,1\n")
    out = cli("run --task sentiment --model g-values --data mine.csv").out
    assert "Left out: 1 cited papers" in out
    files = dict(line.split(": ") for line in out.splitlines()[-2:])
    assert "=<b>" in [text.text for text in ElementTree.parse(files["Figure"]).iterfind(".//{*}text")]
    table = pl.read_csv(files["Table"])
    assert (
        "'=<b>" in table["id"],
        table.height,
        table["fluctuation"].is_sorted(descending=True),
    ) == (True, 6, True)
    assert (
        cli("predict --task sentiment --model g-values --data mine.csv --output out.csv").code == 0
    )
    assert pl.read_csv("out.csv").equals(table)


def test_athar_context_gives_the_papers_tables(real_data):
    sentiments = citebench.open_dataset("athar-context").corpus
    assert dict(sentiments.sentences["polarity"].value_counts().rows()) == {
        1: 279,
        -1: 406,
        0: 2717,
    }
    flows = {
        (cited, citing): flow
        for cited, citing, flow in sentiments.internal_sequences()
        .select("cited", "citing", "flow")
        .rows()
    }
    assert flows["P07-1033", "D08-1105"] == [1] * 8
    assert flows["A92-1018", "W98-1110"] == [-1] * 6
    assert flows["W02-1011", "P09-1028"] == [1, -1, 1, 1, -1]
    assert flows["J90-1003", "D08-1007"] == [1, -1, -1, -1, 1, -1, -1, 1, -1]
    sequences = dict(sentiments.global_sequences().select("id", "sequence").rows())
    table_3 = {
        "J93-1007": "0 0 1 .5 0 .3 0 0 0 1 0 0 1 0 0 0 .3 0 1 .5 .2 0 0 1 0",
        "J90-1003": ".5 0 .3 .5 0 1 0 .5 0 0 0 0 0 1 0 0 1 .5 0 0 0 .3 0 .4 1",
        "W05-0909": "0 1 .2 0 0 1 .4 .5 1 1 .7 1 1 1 .5 0 .25 1 1 0 .4 1 0 1 .7",
        "W04-1013": "1 1 0 1 .6 1 1 1 1 .2 1 1 .6 1 .6 1 0 1 0 1 0 .7 1 1 0",
    }
    for name, printed in table_3.items():
        assert [value if value == 0.25 else round(value, 1) for value in sequences[name]] == [
            *map(float, printed.split())
        ]
    rates = dissipation_rates([np.array(sequences[name]) for name in ("J93-1007", "W06-1615")])
    assert rates[0] == pytest.approx(
        [0.014666, 0.131903, 0.0114269, 0.000426995, 0.0985057, 0.0111409, -2.25127e-06], rel=1e-5
    )
    assert rates[1] == pytest.approx(
        [0.0308774, 0.0194907, 0.0211685, 0.0146278, 0.032389, 0.018542, -0.00214107], rel=1e-5
    )


def test_g_values_gives_the_papers_clusters(real_data):
    result = citebench.run("sentiment", "g-values", "athar-context")
    assert (
        result.metrics["total"]["clusters"],
        round(result.metrics["total"]["silhouette"], 3),
    ) == (2, 0.548)
    assert (
        " ".join(result.table().filter(prediction=1)["id"])
        == "A92-1018 J90-1003 J93-1007 N03-1003 N04-1035 P02-1053 P05-1045 P90-1034"
    )


def test_athar_sentiment(real_data):
    result = citebench.run("sentiment", "length", "athar-sentiment")
    assert (result.metrics["total"]["n"], result.data_facts) == (
        39,
        {"papers": 194, "sentences": 8736, "too_short": 155},
    )
