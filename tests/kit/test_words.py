import numpy as np
import polars as pl

from citebench.kit.words import WordScorer, bags


def test_a_telling_word_raises_the_score():
    texts = pl.Series(["inspired by this", "compared with this"] * 20)
    scorer, _ = WordScorer.fit(bags(texts), np.tile([True, False], 20), np.arange(40) // 2)
    inspired, compared = scorer.score(bags(pl.Series(["inspired", "compared"])))
    assert inspired > 0 > compared


def test_a_word_of_one_paper_does_not_score_that_paper():
    texts = pl.Series([f"paper{number // 4}" for number in range(40)])
    papers = np.arange(40) // 4
    scorer, out_of_fold = WordScorer.fit(bags(texts), papers % 2 == 0, papers)
    assert scorer.score(bags(texts)).all()
    assert not out_of_fold.any()


def test_labels_of_one_class_teach_nothing():
    scorer, _ = WordScorer.fit(bags(pl.Series(["same"] * 10)), np.ones(10, bool), np.arange(10))
    assert not scorer.weights.any()
