from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest

import citebench
from citebench.data.datasets import demos


@pytest.mark.slow
def test_the_controls_tell_what_a_model_looks_at():
    data = demos.sentiments(24)
    edr, values, length = (
        citebench.run("sentiment", name, data, settings={"restarts": 10})["total"]
        for name in ("edr", "g-values", "length")
    )
    assert values["shuffled_ari"] == 1
    assert values["shuffled_silhouette"] == pytest.approx(values["silhouette"])
    assert edr["shuffled_ari"] < 0.8
    assert length["length_r2"] > 0.6 > values["length_r2"]
    assert edr["planted_ari"] > 0.4 > length["planted_ari"]


@pytest.mark.slow
def test_short_sequences_are_counted_and_the_exhibits_hold_text_as_text(cli):
    cited = pl.col("cited").replace("s00001", "=<b>")
    sentences = demos.sentiments(6).sentences.with_columns(cited).write_csv()
    Path("mine.csv").write_text(sentences + "short,x,2001,1\n", encoding="utf-8")
    out = cli("run --task sentiment --model g-values --data mine.csv").out
    assert "Left out: 1 cited paper with" in out

    files = dict(line.split(": ") for line in out.splitlines()[-2:])
    texts = ElementTree.parse(files["Figure"]).iterfind(".//{*}text")
    assert "=<b>" in [text.text for text in texts]
    table = pl.read_csv(files["Table"])
    assert "'=<b>" in table["id"]
    assert table.height == 6

    done = cli("predict --task sentiment --model g-values --data mine.csv --output out.csv")
    assert done.code == 0
    assert pl.read_csv("out.csv").equals(table)


def test_athar_sentiment(real_data):
    result = citebench.run("sentiment", "length", "athar-sentiment")
    assert result["total"]["n"] == 39
    assert result.data_facts == {"papers": 194, "sentences": 8736, "too_short": 155}
