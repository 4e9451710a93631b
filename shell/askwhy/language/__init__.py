"""Text to a checked program."""

from askwhy.language.reading import read, read_actions, read_facts, read_formula, read_query, read_questions
from askwhy.language.sources import Text, read_file

__all__ = ["Text", "read", "read_actions", "read_facts", "read_file", "read_formula", "read_query", "read_questions"]
