"""Run by an install without extras, in an empty folder: each bundled base works, and each extra names itself."""

import shlex
import sys
from importlib import import_module
from importlib.metadata import metadata
from pathlib import Path

from click.testing import CliRunner

import askwhy
from askwhy.cli.group import askwhy as command_line

FOR_DEVELOPERS = {"test", "full", "lint", "docs", "bench", "fuzz"}
FILES = {
    "animals.parquet": "PAR1",
    "cases.csv": "size,kind\n1,small\n2,small\n3,small\n7,large\n8,large\n9,large\n",
    "animals.csv": "has_hair\nyes\n",
    "dot.pgm": "P2 3 3 9\n0 0 0\n0 9 0\n0 0 0\n",
    "solvers.kb": "use constraints, deep, learners, recognition, sequences\nfact may(a, 1), may(b, 2)\n",
}


def command(line, typed=None):
    """Runs in this process. A failure is raised as the text that was printed, and a traceback as itself."""

    def run():
        result = CliRunner().invoke(command_line, shlex.split(line), input=typed, catch_exceptions=False)
        if result.exit_code or "error: " in result.stderr:
            raise askwhy.Error("failed", f"askwhy {line}: {result.output}")

    return run


def from_a_rule(call):
    """The same call from Python, the command line and the shell."""
    rule = f'import "solvers.kb" rule: then result = {call} goal result'
    return [
        lambda: askwhy.parse(rule, folder=".").decide({})["result"],
        command(f"query solvers.kb '?result = {call}'"),
        command("solvers.kb", typed=f"?result = {call}\n"),
    ]


def uses_of_extras(cluster="inproc://none"):
    return {
        "cluster": [
            command(f"batch zoo animals.csv --cluster {cluster}"),
            command(f"diff zoo zoo animals.csv --cluster {cluster}"),
            lambda: askwhy.batch(askwhy.load("zoo"), "animals.csv", "results.csv", cluster=cluster),
        ],
        "cpsat": from_a_rule('constraints.solve(may, solver: "cp_sat")'),
        "crf": from_a_rule("sequences.tag([[[Ann, name], [runs, verb]]], [Bob, sings])"),
        "deep": [
            *from_a_rule('deep.recurrent("cases.csv", [2], epochs: 1)'),
            command("learn train cases.csv --kind recurrent --set epochs=1 -o net.json"),
            lambda: askwhy.train("cases.csv", "recurrent", epochs=1),
        ],
        "pandas": [lambda: askwhy.load("family").session().query("parent(?a, ?b)").to_frame()],
        "images": from_a_rule('recognition.correlate("dot.pgm", [[0, 1], [0, 0]])'),
        "learn": [
            *from_a_rule('learners.logistic("cases.csv", [2])'),
            command("learn train cases.csv -o model.json"),
            command("learn evaluate cases.csv --kind svm --folds 2"),
            lambda: askwhy.train("cases.csv", "neighbours").predict({"size": 2}),
        ],
        "lsp": [command("lsp")],
        "mcp": [command("mcp zoo")],
        "parquet": [command("batch zoo animals.parquet")],
        "plot": [
            command("plot casino cheating -o casino.png"),
            command("bayes burglar --plot burglar.svg"),
            command("casino", typed="cheating\nplot casino.pdf\n"),
            lambda: askwhy.plot(askwhy.load("casino").session().explain("cheating")),
        ],
        "serve": [lambda: import_module("askwhy.server"), command("serve zoo --port 0")],
        "z3": [
            command("check snap --deep"),
            command("snap", typed="check deep\n"),
            lambda: askwhy.check(askwhy.load("snap"), deep=True),
        ],
    }


def failure_of(use):
    try:
        use()
    except askwhy.Error as error:
        return str(error)
    return None


def faults():
    for name in askwhy.bundled():
        yield from filter(None, [failure_of(command(f"test {name}")), failure_of(command(f"check {name}"))])
    uses = uses_of_extras()
    for extra in sorted(set(metadata("askwhy").get_all("Provides-Extra")) - FOR_DEVELOPERS):
        for number, use in enumerate(uses[extra], 1):
            if f"askwhy[{extra}]" not in (failure := failure_of(use) or "no error"):
                yield f"Use {number} of the extra {extra} does not name it: {failure}"


def write_files():
    for name, text in FILES.items():
        Path(name).write_text(text)


if __name__ == "__main__":
    write_files()
    sys.exit("\n".join(faults()) or 0)
