"""An outside plugin: GraphSAGE on the heterogeneous graph, in DGL."""

import citebench


@citebench.hookimpl
def register_models() -> list[citebench.ModelSpec]:
    return [
        citebench.ModelSpec(
            "dgl-sage", "citebench_dgl_sage.model:Sage", "GraphSAGE in DGL", task="impact"
        )
    ]
