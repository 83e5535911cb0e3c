"""Subgraphs by their definition, with Python sets: one target and one year at a time."""

from collections import defaultdict

import numpy as np
import torch

METADATA = ("author", "venue", "year")


class Year:
    """The corpus as of one year."""

    def __init__(self, corpus, year, text):
        self.year, self.text = year, text
        self.years, self.metadata = {}, {}
        self.references, self.citers, self.papers_of = (
            defaultdict(set),
            defaultdict(set),
            defaultdict(list),
        )
        for row, paper in enumerate(corpus.papers.iter_rows(named=True)):
            if paper["year"] <= year:
                venues = [paper["venue"]] if paper["venue"] and paper["venue_year"] <= year else []
                self.years[row] = paper["year"]
                self.metadata[row] = {
                    "author": paper["authors"],
                    "venue": venues,
                    "year": [paper["year"]],
                }
                for kind in METADATA:
                    for name in self.metadata[row][kind]:
                        self.papers_of[kind, name].append(row)
        for citing, cited in corpus.citations.select("citing", "cited").iter_rows():
            if citing in self.years and cited in self.years:
                self.references[citing].add(cited)
                self.citers[cited].add(citing)

    def count(self, paper):
        return len(self.citers[paper])

    def top(self, papers, cap):
        return sorted(papers, key=lambda paper: (-self.years[paper], -self.count(paper), paper))[
            :cap
        ]

    def neighbours(self, paper, cap):
        return {*self.top(self.references[paper], cap), *self.top(self.citers[paper], cap)}

    def subgraph(self, target, first_hop, second_hop):
        near = self.neighbours(target, first_hop)
        return (
            {target} | near | {far for paper in near for far in self.neighbours(paper, second_hop)}
        )

    def vectors(self, kind, names):
        rows = [[name] if kind == "paper" else self.papers_of[kind, name] for name in names]
        means = [
            self.text[papers].mean(0) if papers else np.zeros(self.text.shape[1]) for papers in rows
        ]
        return torch.tensor(
            np.array(means).reshape(len(names), self.text.shape[1]), dtype=torch.float32
        )

    def strength(self, sender, receiver, sender_cites):
        if sender_cites:
            return 1 - len(self.references[receiver] & self.references[sender]) / max(
                1, len(self.references[receiver])
            )
        return len(self.citers[receiver] & self.citers[sender]) / max(1, len(self.citers[receiver]))

    def drop_chances(self, papers, target, rate, sign):
        others = sorted(papers - {target})
        shares = torch.tensor(
            [sign * float(self.count(paper)) for paper in others], dtype=torch.float64
        ).softmax(0)
        return {
            paper: min(1.0, rate * len(others) * share)
            for paper, share in zip(others, shares.tolist(), strict=True)
        }

    def age_class(self, target):
        age = self.year - self.years[target]
        return 0 if age <= 4 else 1 if age <= 9 else 2


class Graph:
    """Some papers, the metadata of `whole` (the papers before any drop), and all their edges."""

    def __init__(self, year, papers, whole=None):
        self.year, self.papers = year, sorted(papers)
        self.nodes = {"paper": self.papers}
        for kind in METADATA:
            self.nodes[kind] = sorted(
                {name for paper in whole or papers for name in year.metadata[paper][kind]}
            )
        self.pairs = {
            ("references", "paper"): [
                (q, p) for p in self.papers for q in year.references[p] & papers
            ],
            ("citers", "paper"): [(q, p) for p in self.papers for q in year.citers[p] & papers],
        }
        for kind in METADATA:
            self.pairs[kind, "paper"] = [
                (name, p) for p in self.papers for name in year.metadata[p][kind]
            ]
            self.pairs["paper", kind] = [(p, name) for name, p in self.pairs[kind, "paper"]]
        self.place = {
            kind: {name: place for place, name in enumerate(names)}
            for kind, names in self.nodes.items()
        }

    def ends(self, relation):
        """The positions of each edge's sender and receiver."""
        sender = relation[0] if relation[0] in METADATA else "paper"
        places = [
            (self.place[sender][j], self.place[relation[1]][i]) for j, i in self.pairs[relation]
        ]
        return torch.tensor(places, dtype=torch.long).reshape(-1, 2).T


def sum_by_receiver(messages, receivers, count):
    return torch.zeros(count, *messages.shape[1:]).index_add(0, receivers, messages)


def softmax_by_receiver(scores, receivers, count):
    weights = scores.exp()
    return weights / sum_by_receiver(weights, receivers, count)[receivers]


def gin(mlp, graph, relation, sent, own):
    j, i = graph.ends(relation)
    return mlp(own + sum_by_receiver(sent[j], i, len(own)))


def metadata_gins(module, graph, h):
    """The paper's share from its metadata, and the metadata's new states."""
    new = {
        kind: gin(mlp, graph, ("paper", kind), h["paper"], h[kind])
        for kind, mlp in module.from_paper.items()
    }
    new["paper"] = sum(
        gin(mlp, graph, (kind, "paper"), h[kind], h["paper"])
        for kind, mlp in module.to_paper.items()
    )
    return new
