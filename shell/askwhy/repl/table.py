"""The modules of `commands/`, under the heading that `help` lists their commands."""

MODULES: dict[str, list[str]] = {
    "Consult": [
    ],
    "Ask and explain": [
    ],
    "Facts and rules": [
    ],
    "Run and debug": [
    ],
    "Check and teach": [
    ],
    "Modules": [
        "integrate",
    ],
    "The shell": [
    ],
}
