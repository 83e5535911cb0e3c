"""The dynamic and the disentangling graph networks that the DPPDCC paper compares with."""

from citebench import ModelSpec, hookimpl


def _spec(
    name: str, summary: str, paper: str, authors: str, code: str, version: str = "1"
) -> ModelSpec:
    return ModelSpec(
        name,
        f"{__name__}.{name}:{name.capitalize()}",
        summary,
        task="impact",
        version=version,
        needs=["graph"],
        kind="adapted",
        pretrained=True,
        paper=paper,
        authors=authors,
        code=code,
    )


@hookimpl
def register_models() -> list[ModelSpec]:
    return [
        _spec(
            "evolvegcn",
            "A GCN whose weights a GRU changes from year to year",
            "EvolveGCN: Evolving graph convolutional networks for dynamic graphs (AAAI 2020)",
            "Pareja, Domeniconi, Chen, Ma, Suzumura, Kanezashi, Kaler, Schardl and Leiserson",
            "https://github.com/IBM/EvolveGCN",
        ),
        _spec(
            "dysat",
            "A GAT on each year's graph, and attention over the years",
            "DySAT: Deep neural representation learning on dynamic graphs via self-attention "
            "networks (WSDM 2020)",
            "Sankar, Wu, Gou, Zhang and Yang",
            "https://github.com/aravindsankar28/DySAT",
        ),
        _spec(
            "roland",
            "A graph network in which every layer keeps a state from year to year",
            "ROLAND: Graph learning framework for dynamic graphs (KDD 2022)",
            "You, Du and Leskovec",
            "https://github.com/snap-stanford/roland",
        ),
        _spec(
            "disengcn",
            "Routes each neighbour to the channels that it agrees with",
            "Disentangled graph convolutional networks (ICML 2019)",
            "Ma, Cui, Kuang, Wang and Zhu",
            "https://jianxinma.github.io/assets/DisenGCN-py3.zip",
        ),
        _spec(
            "disenhan",
            "Routes each relation to the channels that it speaks about",
            "DisenHAN: Disentangled heterogeneous graph attention network for recommendation "
            "(CIKM 2020)",
            "Wang, Tang, Lei, Song, Wang and Zhang",
            "https://github.com/jamesyifan/DisenHAN",
        ),
        _spec(
            "cal",
            "Masks divide a graph into a causal and a trivial side",
            "Causal attention for interpretable and generalizable graph classification (KDD 2022)",
            "Sui, Wang, Wu, Lin, He and Chua",
            "https://github.com/yongduosui/CAL",
            version="2",
        ),
        _spec(
            "disc",
            "A biased GCN takes the easy examples, and a causal one the rest",
            "Debiasing graph neural networks via learning disentangled causal substructure "
            "(NeurIPS 2022)",
            "Fan, Wang, Mo, Shi and Tang",
            "https://github.com/googlebaba/DisC",
        ),
        _spec(
            "dida",
            "Attention over neighbours and years, kept invariant to what it passes over",
            "Dynamic graph neural networks under spatio-temporal distribution shift (NeurIPS 2022)",
            "Zhang, Wang, Zhang, Li, Qin and Zhu",
            "https://github.com/wondergo2017/DIDA",
        ),
        _spec(
            "dyted",
            "Two DySATs, for what lasts and for what changes",
            "DyTed: Disentangled representation learning for discrete-time dynamic graph "
            "(KDD 2023)",
            "Zhang, Cao, Fang, Xu, Zou, Shen and Cheng",
            "https://github.com/Kaike-Zhang/DyTed",
        ),
        _spec(
            "sild",
            "Masks the spectrum of a GAT's yearly states, and keeps the invariant part",
            "Spectral invariant learning for dynamic graphs under distribution shifts "
            "(NeurIPS 2023)",
            "Zhang, Wang, Zhang, Qin, Wen, Xue, Li and Zhu",
            "https://github.com/wondergo2017/sild",
        ),
    ]
