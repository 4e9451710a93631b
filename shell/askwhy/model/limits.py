"""Every limit on size, nesting and work. docs/limits.md has a row for each."""

from __future__ import annotations

from typing import NamedTuple

# Rules and values

MAX_NESTING = 100
"""Levels of brackets or operators in a rule, and of lists or terms in a value."""

MAX_DIGITS = 4_000
"""Digits in a number, or in either part of a fraction."""

MAX_LENGTH = 10_000_000
"""Items in a computed list or term, with those of its parts, and characters in a computed text."""

MAX_FLOAT = 1e100
"""A coordinate, a reward or a learned weight, so that sums and products of them stay finite."""

MAX_TRIALS = 20_000
"""Sets of answers that are run one by one to find what would change an outcome."""

MAX_TIMELINE_DAYS = 36_525
"""A hundred years."""

MAX_REFLECTED_STEPS = 100_000
"""In a goal tree that is handed to rules."""

# Tables

MAX_LOADED_ROWS = 50_000_000

MAX_DECISION_ROWS = 100_000
"""In a decision table."""

MAX_WORKSHEET_ROWS = 1_048_576

MAX_COLUMNS = 16_384

MAX_WHOLE_BYTES = 2**30
"""A JSON document, or the unpacked parts of a workbook."""

MAX_PACKING = 200
"""Worksheets pack about twentyfold. Far more than that is a file built to exhaust its reader."""

# Converting

MAX_CLIPS_CHARACTERS = 5_000_000
"""In one CLIPS file."""

MAX_DMN_BYTES = 20_000_000
"""In one DMN file."""

MAX_DMN_ELEMENTS = 300_000
"""XML elements in one DMN file, or cells in a workbook of decision tables."""

MAX_DMN_FIELDS = 2_000
"""In one of a model's types, with those of its parts."""

MAX_CONVERTED_BRANCHES = 500
"""Rules that the `or`s of one CLIPS rule multiply out to, and paths through the statements of one construct."""

MAX_CONVERTED_EXPRESSION = 100_000
"""Characters in one expression or condition of a converted base."""

MAX_CONVERTED_CHARACTERS = 10_000_000
"""In a whole converted base."""

# The server

MAX_REQUEST_BYTES = 5_000_000
"""The body of one request to the server."""

MAX_REQUEST_CASES = 10_000
"""Cases, or a consultation's answers, in one request."""

MAX_REMEMBERED_REMOVALS = 1_000
"""The latest removals of facts, which explanations can trace to their firings."""

MAX_LETTER_LENGTH = 100_000
"""Characters in an author's own letter for notices."""

MAX_CATALOGUE_LENGTH = 20_000_000
"""Characters in a PO file."""

MAX_STATEMENT_LENGTH = 1_000
"""Characters in a statement that a request wants explained."""

MAX_WAITING = 256
"""Requests that wait for one of the server's pools of threads."""

# Search and planning

MAX_PLIES = 300
"""Moves in one line of play."""

MAX_SOLUTIONS = 100_000
"""Of a constraint problem, in one list."""

MAX_CPSAT_COMBINATIONS = 1_000_000
"""Of the values of one constraint."""

MAX_DRAWING_COORDINATE = 10**15

MAX_PDDL_CHARACTERS = 50_000_000

MAX_OPERATORS = 3_000_000
"""Ways to apply one action, and instances of a problem's formulas."""

MAX_PLANNING_PATHS = 3_000_000
"""In one search for a plan."""

# Integration

MAX_INTEGRAND_CHARACTERS = 2_000

MAX_INTEGRAND_NESTING = 40

MAX_INTEGRAND_DIGITS = 1_000

MAX_INTEGRAND_EXPONENT = 100_000

# Proofs

MAX_TPTP_CHARACTERS = 50_000_000
"""A TPTP problem with all that it includes."""

MAX_TPTP_NESTING = 200
"""Levels of connectives, quantifiers and functions in a TPTP formula."""

MAX_DISTINCT = 500
"""Arguments of $distinct, which is one inequality for each pair."""

MAX_INSTANCES = 200_000
"""Of a question, or of a name that runs on demand, as premises of a proof."""

MAX_PROVER_CLAUSES = 400_000
"""Among all the searches for a proof. Past it, one after another is dropped."""

MAX_PROVED_ANSWERS = 1_000
"""To one question put to the prover."""

# Probability

MAX_DIAGRAM_STEPS = 4_200_000
"""Steps, of up to 400 bytes each, that one order of the chances may take to add up the proofs of uncertain rules."""

MAX_FACTOR_ENTRIES = 100_000_000
"""Entries, of eight bytes each, in all the tables that one exact inference builds."""

MAX_NETWORK_CHARACTERS = 100_000_000
"""Characters in a BIF or UAI file."""

MAX_PARENTS = 30
"""Of a variable in a BIF file, and the variables of a table in a UAI file."""

MAX_NETWORK_WEIGHT = 10**300
"""In a table that a relation states."""

MAX_JOINT_ROWS = 1_000_000
"""In a joint table that is listed row by row."""

MAX_LEARNED_STATES = 100
"""Different values in a column that becomes a variable of a Bayes net."""

MAX_LEARNED_TABLE = 1_000_000
"""Entries in one table of a learned Bayes net."""

MAX_MODEL_NUMBERS = 30_000_000
"""Numbers in one table of a sequence or decision model, or in its steps times its states."""

MAX_POMDP_CHARACTERS = 200_000_000
"""The size of a file in Cassandra's format."""

# Markov logic

MAX_ALCHEMY_CHARACTERS = 100_000_000
"""The length of an .mln or a .db file."""

MAX_STARS = 10
"""In one of Alchemy's formulas. Each doubles it."""

MAX_FORMULA_WEIGHT = 1_000_000
"""The size of a formula's weight, beyond which floats would lose the small weights beside it."""

MAX_CLAUSES = 200_000
"""Clauses that one disjunction multiplies out to, where no definitions may be made."""

MAX_GROUND_SIZE = 8_000_000
"""Unknown atoms, and their uses in ground formulas, in one Markov network. Each takes about 250 bytes."""

MAX_GROUNDINGS_TRIED = 300_000_000
"""Ways to fill one weighted formula's variables that are tested against the evidence, after the joins."""

# Learning and recognition

MAX_LEARNED_CELLS = 50_000_000
"""Cells in a table to learn from, which is held in memory whole."""

MAX_CLASSES = 200
"""Classes that an identification tree chooses among."""

MAX_LEARNED_RULES = 2_000
"""Leaves of an identification tree. A larger one is pruned to its most useful tests."""

MAX_SCENE_PARTS = 40
"""Parts in a scene that a concept is learned from or matched against."""

MAX_SCENE_MATCHES = 100_000
"""Tried in the search for a model that fits every lesson."""

MAX_POPULATION = 10_000
"""Chromosomes in one generation."""

MAX_LEARNER_NUMBERS = 200_000_000
"""Rows times columns that a learner trains on, where each category counts as a column."""

MAX_LEARNER_CLASSES = 1_000

MAX_LEARNER_SETTING = 10_000
"""Trees, rounds, neighbours, epochs, or units in a layer."""

MAX_SVM_ROWS = 50_000

MAX_MODEL_BYTES = 2**30

MAX_PIXELS = 50_000_000
"""In an image file."""

MAX_GRID_NUMBER = 1e30
"""Squares of larger numbers, or the numbers themselves in a net, would overflow."""

MAX_STREAM_WORDS = 2_000
"""Different values, other than numbers, in one of the streams that are clustered by each other."""

# Grammars and stories

MAX_TREEBANK_CHARACTERS = 200_000_000
"""One file of a treebank."""

MAX_CHART_ENTRIES = 50_000_000
"""Scores in the chart of one sentence, each of which takes 12 bytes."""

MAX_MERGE_PAIRS = 1_000_000
"""Pairs of alike events that story merging weighs."""


class Limits(NamedTuple):
    """How much work one call may do."""

    depth: int = 500_000
    """Steps in one chain of recursion that builds new data."""

    facts: int = 5_000_000
    """Facts that one such recursion may conclude."""

    firings: int = 1_000_000
    """Firings in one run, beyond ten for each fact that is there when it starts."""

    seconds: float | None = None
    """Time on the clock."""
