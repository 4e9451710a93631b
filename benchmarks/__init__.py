"""askwhy beside its peers: `python -m benchmarks --help`."""

# Each of these files has a list named BENCHMARKS.
FILES = [
    "decision",
    "deduction",
    "reactions",
    "updates",
    "lists",
    "scale",
    "questions",
    "explaining",
    "search",
    "integration",
    "planning",
    "words",
    "sequences",
    "bayes",
    "uncertain_rules",
    "suggestions",
    "workbench",
]
