"""Every command, under the heading that `askwhy --help` lists it.

Each is "module:function" in this package, and is imported only when it is used.
"""

COMMANDS: dict[str, dict[str, str]] = {
    "Start": {
    },
    "Ask and explain": {
    },
    "Build and check a knowledge base": {
    },
    "Solve problems": {
    },
}
