"""Makes an exported network fit to hand on."""

from pathlib import Path

import onnx

_KEPT = ("author", "license")


def strip_origins(path: Path) -> None:
    """Exporters note the date, and the paths and stack traces of the machine that they ran on."""
    model = onnx.load(path)
    graph = model.graph
    nodes = [*graph.node, *(node for function in model.functions for node in function.node)]
    values = [*graph.input, *graph.output, *graph.value_info, *graph.initializer]
    kept = {entry.key: entry.value for entry in model.metadata_props if entry.key in _KEPT}
    for part in (model, graph, *model.functions, *nodes, *values):
        part.ClearField("doc_string")
        part.ClearField("metadata_props")
    onnx.helper.set_model_props(model, kept)
    onnx.save(model, path)
