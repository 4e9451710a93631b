"""Deep nets that perceive for the rules: convolutional, recurrent, and autoencoders.

`examples` is a relation, or a data file's name in quotes, whose last column is the label unless `target` names another.
`case` is the picture or the sequence itself. To perceive many in one batch, pass a relation whose first field names
them, and then the `key` of one.

`dropout` is the share of units that is silenced at each step of training. There are 30 `epochs`, each a pass over the
examples or at least ten steps. Numbers are counted in standard deviations from their mean unless `scaled` is false.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

from askwhy.plugin import Context, Fraction, Outcome, Relation, Row, Value, function
from askwhy.plugin.options import options_of
from askwhy.solvers.learners import calls
from askwhy.solvers.learners.recipe import Recipe, columns_chosen


@function()
@options_of(columns_chosen)
def convolutional(
    context: Context,
    examples: Relation | Path,
    case: Relation | Row,
    key: Value = None,
    *,
    dropout: Fraction | None = None,
    epochs: int | None = None,
    scaled: bool | None = None,
    **options: Any,
) -> Outcome:
    """Give prediction(value, score, scores, unused, warnings) for a picture: a list of rows, each numbers or text."""
    recipe = Recipe.of("convolutional", dropout=dropout, epochs=epochs, scaled=scaled, **options)
    return calls.predicted(context, recipe, examples, case, key)


@function()
@options_of(columns_chosen)
def recurrent(
    context: Context,
    examples: Relation | Path,
    case: Relation | Row | str,
    key: Value = None,
    *,
    cell: str | None = None,
    size: int | None = None,
    dropout: Fraction | None = None,
    epochs: int | None = None,
    scaled: bool | None = None,
    **options: Any,
) -> Outcome:
    """Give prediction(value, score, scores, unused, warnings) for a text, or a list of words, numbers or such lists.

    `cell` is lstm or gru, and its memory has a `size` of 32.
    """
    recipe = Recipe.of("recurrent", cell=cell, size=size, dropout=dropout, epochs=epochs, scaled=scaled, **options)
    return calls.predicted(context, recipe, examples, case, key)


@function()
def autoencoder(
    context: Context,
    examples: Relation | Path,
    case: Relation | Row,
    key: Value = None,
    *,
    size: int | None = None,
    noise: Fraction | None = None,
    dropout: Fraction | None = None,
    epochs: int | None = None,
    scaled: bool | None = None,
    ignore: Row = (),
) -> Outcome:
    """Give reconstruction(value, score, code): the case as rebuilt from a code of `size` 8, and how unusual it is.

    `score` is its error over that of the worst example. With `noise`, that share of each example's numbers is spoilt
    in training, and the net learns to restore them. The examples have no label.
    """
    recipe = Recipe.of(
        "autoencoder", size=size, noise=noise, dropout=dropout, epochs=epochs, scaled=scaled, ignore=ignore
    )
    return calls.predicted(context, recipe, examples, case, key)
