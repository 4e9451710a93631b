"""Every command, under the heading that `askwhy --help` lists it.

Each is "module:function" in this package, and is imported only when it is used.
"""

COMMANDS: dict[str, dict[str, str]] = {
    "Start": {
        "bases": "bases:bases",
    },
    "Ask and explain": {
        "query": "query:query",
        "explain": "explain:explain",
        "run": "run:run",
        "do": "explain:do",
    },
    "Build and check a knowledge base": {
        "test": "test:test",
        "batch": "batch:batch",
    },
    "Solve problems": {
        "integrate": "integrate:integrate",
    },
}
