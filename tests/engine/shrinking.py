"""Runs a property on a program, and reports a failure with the smallest program that still shows it."""

import re
from dataclasses import is_dataclass, replace

from askwhy.errors import Error
from tests.engine.syntax import Program

DROPPABLE = {"rules", "reactions", "facts", "answers", "goals", "parts", "actions"}


class Disagreement(AssertionError):
    def __init__(self, kind, detail):
        super().__init__(f"{kind}: {detail}")
        self.kind = kind


def agree(kind, about, got, expected):
    if got != expected:
        raise Disagreement(kind, f"{about} gave {got}, expected {expected}")


def smaller(item):
    if isinstance(item, tuple):
        for place, part in enumerate(item):
            for less in smaller(part):
                yield (*item[:place], less, *item[place + 1 :])
    elif is_dataclass(item):
        for name, part in vars(item).items():
            if name in DROPPABLE and len(part) > (name in ("parts", "actions")):
                yield from (replace(item, **{name: part[:place] + part[place + 1 :]}) for place in range(len(part)))
            if name == "unless" and part:
                yield replace(item, unless=None)
        for name, part in vars(item).items():
            yield from (replace(item, **{name: less}) for less in smaller(part))


def without_unused_names(program):
    used = set(re.findall(r"\w+", str(replace(program, names=()))))
    return replace(program, names=tuple(name for name in program.names if name.name in used))


def failure(holds, program):
    """The kind of failure and its error, or None."""
    try:
        holds(program)
    except Disagreement as error:
        return error.kind, error
    except Error as error:
        return error.code, error
    except Exception as error:
        return type(error).__name__, error
    return None


def shrink(holds, program: Program, kind):
    def fails(candidate):
        return (found := failure(holds, candidate)) and found[0] == kind

    tried = 0
    while True:
        # Going on from the last success spares most of the attempts that would fail again.
        places = list(enumerate(smaller(program)))
        found = next((each for each in places[tried:] + places[:tried] if fails(each[1])), None)
        if found is None:
            break
        tried, program = found
    return next(filter(fails, [without_unused_names(program)]), program)


def check(holds, program, seed):
    if found := failure(holds, program):
        program = shrink(holds, program, found[0])
        _, error = failure(holds, program)
        raise AssertionError(f"ASKWHY_SEED={seed}\n{program}\n{error}") from error
