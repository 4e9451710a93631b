"""The move that a search chose, and its account of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from askwhy.plugin import Node
from askwhy.plugin.wording import counted, listed, readable
from askwhy.solvers.games.searching import Finding, Move

if TYPE_CHECKING:
    from askwhy.plugin.goals import GoalTree

_MOST_SHOWN = 300
_PLAYERS = {True: "the maximizer", False: "the minimizer"}


class Depth(NamedTuple):
    """What progressive deepening found at one depth, and how many positions it scored there."""

    depth: int
    line: list[Any]
    score: Any
    evaluated: int


class Choice(NamedTuple):
    """The best `move`, with its `score`, the `line` of play that is expected, and counts of the search's work."""

    move: Any
    """None if the game is over."""
    position: Any
    """After the move."""
    score: Any
    line: list[Any]
    """The moves of best play by both sides."""
    depth: int | None
    proved: bool
    """The score rests on finished games alone."""
    evaluated: int
    pruned: int
    method: str
    maximizing: bool
    finding: Finding
    depths: Sequence[Depth] = ()
    """Of progressive deepening: each search that ended."""

    def __repr__(self) -> str:
        return f"Choice(move={self.move!r}, score={self.score!r}, line={self.line!r})"

    def explain(self) -> GoalTree:
        """Return the goal tree that compares the moves."""
        from askwhy.plugin.goals import GoalTree

        return GoalTree(self.node())

    def node(self) -> Node:
        """The top node of that goal tree."""
        score = readable(self.score)
        if self.finding.best is None:
            return Node("call", "false", f"no move is left, and the score is {score}")
        horizon = "to the end of the game" if self.proved else f"{counted(self.depth or 0, 'move')} ahead"
        effort = f"it looked {horizon}, scored {counted(self.evaluated, 'position')}"
        effort += f" and pruned {counted(self.pruned, 'move')}"
        children = [
            Node("note", "true", f"best play runs {listed(self.line, ', ')}"),
            Node("step", "true", effort, _game_tree(self.finding, self.maximizing)),
        ]
        if self.depths:
            results = list(map(_depth_node, self.depths))
            if self.proved:
                ending = f"the search at depth {self.depth} showed that this score rests only on finished games"
                results.append(Node("note", "true", f"{ending}, so it went no deeper"))
            children.append(Node("step", "true", "the result at each depth", results))
        player = _PLAYERS[self.maximizing]
        text = f"{self.method} chooses {readable(self.move)} for {player}, with a score of {score}"
        return Node("call", "true", text, children, line=self.line)


def _depth_node(found: Depth) -> Node:
    text = f"at depth {found.depth} the best move is {readable(found.line[0])}, worth {readable(found.score)}"
    effort = f"best play runs {listed(found.line, ', ')}; it scored {counted(found.evaluated, 'position')}"
    return Node("step", "true", text, [Node("note", "true", effort)])


def best_play(finding: Finding) -> Iterator[Move]:
    while finding.best is not None:
        move, finding = finding.best
        yield move


def _game_tree(root: Finding, first_maximizes: bool) -> list[Node]:
    """Level by level while there is room, and the line of best play to its end."""
    top = Node("step", "true", "")
    waiting: list[tuple[Node, Finding, bool, bool, Any]] = [(top, root, first_maximizes, True, None)]
    for position, (parent, finding, maximizing, on_line, assured) in enumerate(waiting):
        if position > _MOST_SHOWN and not on_line:
            continue
        so_far = None
        for move, reply in finding.tried:
            is_best = on_line and finding.best is not None and move is finding.best[0]
            worth = readable(reply.score) if reply.bound == "exactly" else f"{reply.bound} {readable(reply.score)}"
            text = f"{_PLAYERS[maximizing]}'s {'best ' * is_best}move {readable(move[0])} is worth {worth}"
            parent.children.append(Node("step", "true", text))
            waiting.append((parent.children[-1], reply, not maximizing, is_best, so_far))
            so_far = reply.score if so_far is None else (max if maximizing else min)(so_far, reply.score)
        if finding.pruned:
            where = "one move back" if finding.limit == assured else "elsewhere in the tree (a deep cutoff)"
            reason = f"{_PLAYERS[not maximizing]} can already get {readable(finding.limit)} {where}"
            names = [name for name, _ in finding.pruned]
            parent.children.append(Node("note", "true", f"pruned {listed(names)}: {reason}", pruned=names))
    return top.children
