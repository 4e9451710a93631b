"""Sphinx's settings for the manual. CONTRIBUTING.md has the command that builds it.

The sources are the whole repository, so that the links between the README and the pages work on the site as well.
"""

import re
import shutil
from importlib.metadata import version as installed_version
from pathlib import Path

from sphinx.application import Sphinx

project = "askwhy"
release = installed_version(project)

extensions = ["myst_parser", "sphinx.ext.autodoc"]
root_doc = "README"
include_patterns = ["*.md", "docs/*.md", "docs/*.rst"]
exclude_patterns = [".*", "build"]

myst_heading_anchors = 4
smartquotes = False
# Examples in formats that Pygments does not know, such as CSV and PDDL, are shown as plain text.
suppress_warnings = ["misc.highlighting_failure"]

# Docstrings put code between single backticks.
default_role = "code"
autodoc_member_order = "bysource"
autodoc_class_signature = "separated"
autodoc_default_options = {"exclude-members": "__init__, __new__"}
python_use_unqualified_type_names = True
python_maximum_signature_line_length = 90

html_theme = "furo"
html_title = f"askwhy {release}"
html_show_copyright = False
html_copy_source = False


def add_navigation(app: Sphinx, page: str, source: list[str]) -> None:
    """Make the sidebar from the README's section "The manual", so that the pages are listed in one place."""
    if page != root_doc:
        return
    contents = source[0].partition("\n## The manual\n")[2].partition("\n## ")[0]
    for part in contents.split("\n### ")[1:]:
        caption = part.partition("\n")[0]
        pages = "\n".join(re.findall(r"\]\(([\w/-]+)\.(?:md|rst)\)", part))
        source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{pages}\n```\n"


def add_file_names(app: Sphinx, page: str, source: list[str]) -> None:
    """Caption each example that is saved as a file with its name, since the later examples refer to it."""
    fence = re.compile(r"^```(\w+) .*?\bfile=(\S+).*$", re.MULTILINE)
    source[0] = fence.sub(r"```{code-block} \1\n:caption: `\2`\n", source[0])


def add_front_page(app: Sphinx, error: Exception | None) -> None:
    """Web servers look for `index.html`."""
    if error is None and app.builder.name == "html":
        shutil.copy(Path(app.outdir, f"{root_doc}.html"), Path(app.outdir, "index.html"))


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_navigation)
    app.connect("source-read", add_file_names)
    app.connect("build-finished", add_front_page)
