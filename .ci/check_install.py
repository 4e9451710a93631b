"""Installs the last commit as a stranger would, from a wheel and from a git URL, and tries both without extras."""

import re
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
FOLDERS = {"shell/askwhy/": "askwhy/", "grammar/": "askwhy/grammar/", "kb/": "askwhy/kb/"}
MIGRATING = CHECKOUT / "docs" / "migrating.md"
CASE = '{"state": "VA", "elderly_or_disabled": false, "assets": 9000}'
USES = {
    "consult zoo": "animal",
    "notice snap --case case.json --lang es": "El hogar no",
    "convert shipping.dmn": "table postage:",
}


def run(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def check_contents(wheel):
    tracked = run("git", "ls-tree", "-r", "--name-only", "HEAD", cwd=CHECKOUT).splitlines()
    expected = {new + name[len(old) :] for name in tracked for old, new in FOLDERS.items() if name.startswith(old)}
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    if packed != expected:
        sys.exit(f"The wheel and the tracked files differ in: {sorted(packed ^ expected)}")


def check_install(folder, requirement):
    venv.create(folder, with_pip=True)
    run(folder / "bin" / "pip", "install", "-q", requirement)
    (folder / "case.json").write_text(CASE)
    (folder / "shipping.dmn").write_text(
        re.search(r"```xml file=shipping.dmn\n(.*?)```", MIGRATING.read_text(), re.S)[1]
    )
    for command, expected in USES.items():
        screen = run(folder / "bin" / "askwhy", *command.split(), input="yes\n" * 30, cwd=folder)
        if expected not in screen:
            sys.exit(f"Installed from {requirement}, `askwhy {command}` gave:\n{screen}")


def check_without_extras(folder):
    (folder / "work").mkdir()
    run(folder / "bin" / "python", CHECKOUT / ".ci" / "bare_install.py", cwd=folder / "work", timeout=600)


def main(scratch):
    url = f"git+{CHECKOUT.as_uri()}"
    run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", scratch, url)
    [wheel] = scratch.glob("askwhy-*.whl")
    check_contents(wheel)
    check_install(scratch / "from-wheel", wheel)
    check_install(scratch / "from-git", url)
    check_without_extras(scratch / "from-wheel")
    print("The wheel has the tracked files, both installs work, every base runs, and each extra names itself.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
