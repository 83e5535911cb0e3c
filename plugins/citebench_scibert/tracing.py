"""SciBERT and SPECTER on the contexts in which a reference is cited."""

from collections import defaultdict
from functools import lru_cache

import numpy as np
import polars as pl
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from citebench import Documents, Floats, Ints, TracingExamples, TracingQuery, TracingTraining
from citebench.kit import progress
from citebench.kit.devices import autocast
from citebench.kit.references import KEY, mentions_in_running_text
from citebench.kit.training import Objective
from citebench_scibert import settings as all_settings
from citebench_scibert.reader import Reader

_REACH = 100
_AT_ONCE = 128
Part = tuple[list[Tensor], Tensor, float]


def contexts(documents: Documents) -> list[str]:
    """For each reference, the text from 100 characters before to 100 after the start of each mention."""
    mentions, texts = mentions_in_running_text(documents)
    found = defaultdict(list)
    for paper, slot, start, _ in mentions.iter_rows():
        found[paper, slot].append(texts[paper][max(0, start - _REACH) : start + _REACH])
    return [" ".join(found[key]) for key in documents.references.select(KEY).iter_rows()]


def sample(examples: list[TracingExamples], negatives: int) -> tuple[pl.Series, Floats]:
    """Each source, and `negatives` other references of its paper, drawn with replacement.

    The draw is the same for every seed, so all seeds share the cache of frozen layers.
    """
    rng, texts, labels = np.random.default_rng(0), list[str](), list[bool]()
    for year in examples:
        each, papers = contexts(year.documents), year.documents.references["id"].rle_id().to_numpy()
        for rows in np.split(np.arange(len(year)), np.flatnonzero(np.diff(papers)) + 1):
            sources, others = rows[year.labels[rows]], rows[~year.labels[rows]]
            drawn = [
                *sources,
                *(rng.choice(others, negatives * len(sources)) if len(others) else ()),
            ]
            texts += [each[row] for row in drawn]
            labels += year.labels[drawn].tolist()
    return pl.Series(texts, dtype=pl.String), np.array(labels, np.float32)


class TracingScibert(Reader):
    """Keeps the weights with the lowest cross-entropy on a like sample of the validation papers."""

    Settings = all_settings.TracingScibertSettings
    settings: all_settings.TracingScibertSettings

    def objective(self, training: TracingTraining) -> Objective[Part]:
        settings = self.settings
        texts, labels = sample(training.train, settings.negatives)
        valid_texts, valid_labels = sample(training.valid, settings.negatives)
        torch.manual_seed(self.context.seed)
        self.network = self.make_network().to(self.device)
        torch.nn.init.zeros_(self.network.head.bias)
        # As in the official code, the two classes weigh the same in all.
        weight = torch.tensor(float(settings.negatives), device=self.device)
        steps_per_epoch = -(-len(texts) // settings.batch_size)

        @lru_cache(1)
        def plan(epoch: int) -> list[Ints]:
            return np.array_split(
                np.random.default_rng([self.context.seed, epoch, 1]).permutation(len(texts)),
                steps_per_epoch,
            )

        def batch(step: int, _: np.random.Generator) -> list[Part]:
            chosen = plan(step // steps_per_epoch)[step % steps_per_epoch]
            groups = self.encode(texts.gather(chosen).to_list())
            return [
                (rows, torch.from_numpy(labels[chosen[group]]), len(group) / len(chosen))
                for group, rows in groups
            ]

        def loss(part: Part) -> Tensor:
            rows, wanted, share = part
            with autocast(self.device, self.precision):
                return (
                    binary_cross_entropy_with_logits(
                        self.network(rows), wanted.to(self.device), pos_weight=weight
                    )
                    * share
                )

        def error() -> float | None:
            logits = self._logits(valid_texts[-settings.max_valid :].to_list())
            given, wanted = (
                torch.from_numpy(logits).float(),
                torch.from_numpy(valid_labels[-settings.max_valid :]),
            )
            return (
                binary_cross_entropy_with_logits(given, wanted, pos_weight=weight.cpu()).item()
                if len(logits)
                else None
            )

        return Objective(steps_per_epoch, batch, loss, error)

    def predict(self, query: TracingQuery) -> pl.DataFrame:
        return query.answer(1 / (1 + np.exp(-self._logits(contexts(query.documents)))))

    def _logits(self, texts: list[str]) -> Floats:
        # Each text once, in an order of its own: equal contexts then tie exactly, wherever they stand.
        distinct, scores = (
            sorted(set(texts), key=lambda text: (len(text), text)),
            dict[str, float](),
        )
        self.network.eval()
        with (
            progress("Reading contexts", len(distinct)) as bar,
            torch.no_grad(),
            autocast(self.device, self.precision),
        ):
            for start in range(0, len(distinct), _AT_ONCE):
                for group, rows in self.encode(chunk := distinct[start : start + _AT_ONCE]):
                    scores.update(
                        zip(
                            (chunk[place] for place in group),
                            self.network(rows).tolist(),
                            strict=True,
                        )
                    )
                bar.advance(len(chunk))
        return np.array([scores[text] for text in texts])


class TracingSpecter(TracingScibert):
    Settings = all_settings.TracingSpecterSettings
