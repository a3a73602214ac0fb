"""Every story that the search kept, as paths through a graph. It knows no mahjong."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from vision.decode.costs import BEAM


class Step(Protocol):
    @property
    def claims(self) -> Iterable[Hashable]:
        """What the step says happened."""


_State = TypeVar("_State")
_Step = TypeVar("_Step", bound=Step)


@dataclass(eq=False)
class Node(Generic[_State, _Step]):
    """Stories that reach the same state share a node, which records the cheapest way there."""

    state: _State
    cost: float
    back: "Edge[_State, _Step] | None" = None
    onward: "list[Edge[_State, _Step]]" = field(default_factory=list)
    rest: float = math.inf  # The cheapest way from here to an ending.
    ahead: "Edge[_State, _Step] | None" = None


@dataclass(eq=False)
class Edge(Generic[_State, _Step]):
    source: Node[_State, _Step]
    target: Node[_State, _Step] | None  # None for an ending.
    cost: float
    step: _Step

    @property
    def total(self) -> float:
        """The cost of the best story that takes this step."""
        return self.source.cost + self.cost + (self.target.rest if self.target else 0)


def best_story(nodes: list[Node[_State, _Step]]) -> tuple[list[_Step], dict[Hashable, float]]:
    """The cheapest story, and each claim's margin: the extra cost of the best story without it.

    `nodes` are in an order in which every edge leads forward.
    """
    for node in reversed(nodes):
        for edge in node.onward:
            if (rest := edge.cost + (edge.target.rest if edge.target else 0)) < node.rest:
                node.rest, node.ahead = rest, edge
    first = min((node for node in nodes if node.back is None), key=lambda n: n.cost + n.rest)
    best, path = first.cost + first.rest, _ahead(first, {})
    place = {edge.source: index for index, edge in enumerate(path)}
    claims = [set(edge.step.claims) for edge in path]
    margins = {claim: BEAM for each in claims for claim in each}
    on_path = set(path)
    for node in nodes:
        for edge in node.onward:
            if edge in on_path or (margin := edge.total - best) >= BEAM:
                continue
            # A rival story follows the best one, except for a detour through this edge.
            detour = [edge, *_ahead(edge.target, place)]
            rejoins = place[end] if (end := detour[-1].target) else len(path)
            start = node
            while start not in place and start.back:
                detour.append(start.back)
                start = start.back.source
            kept = {claim for each in detour for claim in each.step.claims}
            for replaced in claims[place.get(start, 0) : rejoins]:
                for claim in replaced - kept:
                    margins[claim] = min(margins[claim], margin)
    return [edge.step for edge in path], margins


def _ahead(
    node: Node[_State, _Step] | None, stops: dict[Node[_State, _Step], int]
) -> list[Edge[_State, _Step]]:
    edges = []
    while node and node.ahead and node not in stops:
        edges.append(node.ahead)
        node = node.ahead.target
    return edges
