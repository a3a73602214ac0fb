"""Removes details of the training machine from an exported network."""

from pathlib import Path

import onnx

_METADATA_KEPT = ("author", "license")


def strip_origins(path: Path) -> None:
    """Remove the date, the paths and the stack traces that the exporter stores in the file."""
    model = onnx.load(path)
    graph = model.graph
    nodes = [*graph.node, *(node for function in model.functions for node in function.node)]
    values = [*graph.input, *graph.output, *graph.value_info, *graph.initializer]
    kept = {entry.key: entry.value for entry in model.metadata_props if entry.key in _METADATA_KEPT}
    for part in (model, graph, *model.functions, *nodes, *values):
        part.ClearField("doc_string")
        part.ClearField("metadata_props")
    onnx.helper.set_model_props(model, kept)
    onnx.save(model, path)
