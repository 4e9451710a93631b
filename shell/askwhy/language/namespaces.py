"""Private names, and the names of a file that is imported with `as`.

Both are handled by renaming in the syntax tree, before any name is resolved.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Literal

from askwhy.errors import Error
from askwhy.language.forms import Form, Page, branch, descendants, token
from askwhy.language.sheet_names import SheetNames
from askwhy.values.notation import name_key

_DECLARING = ("relation", "value", "ask", "term", "function")
_NAMED_RULES = ("rule", "reaction", "table", "formula")
_WHOLE_NAME_AFTER = (*_DECLARING, "goals", "load", "named_type")

Role = Literal["rule", "name", "word"]


class Renamer:
    """Changes a file's own names wherever it uses them. A word that only happens to be spelt alike stays."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        self.with_fields: set[str] = set()
        """Alone, such a name is a word of text, unless it is declared, loaded, a goal or handed to a module."""
        self.rules: dict[str, str] = {}
        self.prefixes: dict[str, str] = {}
        """The full names of the namespaces that the file itself imports."""

    def __call__(self, root: Form) -> None:
        for name, role in name_uses(root):
            known = self.rules if role == "rule" else self.names
            is_meant = name.text in known and not (role == "word" and name.text in self.with_fields)
            name.text = known[name.text] if is_meant else self._prefixed(name.text)

    def _prefixed(self, name: str) -> str:
        first, dot, rest = name.partition(".")
        return f"{self.prefixes[first]}.{rest}" if dot and first in self.prefixes else name


def name_uses(root: Form) -> Iterator[tuple[Form, Role]]:
    """Each token that may refer to a rule or to a declared name. A `word` is text if that name has fields."""
    if root.type == "NAME":
        yield root, "word"
    handed: set[Form] = set()
    for form in descendants(root):
        if form.type == "module_call":
            handed.update(each.children[-1] if each.type == "named" else each for each in form.arguments)
        for position, part in enumerate(form.children):
            if part.type == "NAME" and form.type in (*_NAMED_RULES, "overrides"):
                yield part, "rule"
            elif part.type == "NAME" and not _is_label(form, position):
                yield part, "name" if form.type in (*_WHOLE_NAME_AFTER, "call") or part in handed else "word"


def _is_label(form: Form, position: int) -> bool:
    """Whether the NAME at that position names a field, a module, an aggregate or the like."""
    if form.type in ("field", "named", "aggregate", "module_call", "quantified"):
        return position == (form.type == "quantified")
    return form.type in ("use", "import", "collect", "currency", "entity")


def defined_in(forms: Sequence[Form]) -> Iterator[tuple[str, bool]]:
    """The names that a file declares, concludes or has methods for, each with whether it has fields."""
    for form in forms:
        if form.type == "table":
            yield from _concluded_by_table(form)
        if form.type in _DECLARING:
            yield form.children[1].text, form.part("fields") is not None
        heads = [form.children[1]] if form.type == "method" else []
        for part in descendants(form) if form.type in ("rule", "reaction", "method", "facts") else ():
            if part.type in ("conclusion", "add", "fact", "probable_fact"):
                heads.append(part.children[part.type == "add"])
        yield from ((head.name.text, head.type == "call") for head in heads)


def _concluded_by_table(table: Form) -> Iterator[tuple[str, bool]]:
    if header := table.part("ROW"):
        for cell in header.text.split("|"):
            keyword, _, head = cell.strip().partition(" ")
            if keyword == "then":
                yield head.partition("(")[0].strip(), "(" in head


def put_in_namespace(
    forms: Sequence[Form], sheets: Mapping[Form, SheetNames], page: Page, prefix: str, outside: Container[str]
) -> None:
    """Give what a file defines, and its rules, a prefix. A name that is declared `outside`, and not here, stays."""
    renamer = Renamer()
    declared = declared_names(forms)
    from_sheets = [each for form in forms if form in sheets for each in sheets[form].concluded.items()]
    for name, has_fields in (*defined_in(forms), *from_sheets):
        if "." not in name and (name in declared or name not in outside):
            renamer.names[name] = f"{prefix}.{name}"
            renamer.with_fields |= {name} if has_fields else set()
    for form in forms:
        if form.type in _NAMED_RULES and (name_part := form.children[1]).type == "NAME":
            renamer.rules[name_part.text] = f"{prefix}.{name_part.text}"
    page.prefixed = renamer.names.keys()
    renamer.prefixes = {alias: f"{prefix}.{alias}" for alias in page.namespaces}
    _apply(renamer, forms, page)


def _apply(renamer: Renamer, forms: Sequence[Form], page: Page) -> None:
    for form in forms:
        renamer(form)
    earlier = page.renamer

    def both(root: Form) -> None:
        if earlier:
            earlier(root)
        renamer(root)

    page.renamer = both


def hide(
    private: Sequence[tuple[Form, Page]],
    files: Mapping[Page, Sequence[Form]],
    sheets: Mapping[Form, SheetNames],
    errors: list[Error],
) -> None:
    """Keep each of these declarations from the other files. It is renamed only if one of them has that word too."""
    names = [declaration.children[1].text for declaration, _ in private]
    words = {page: _words(forms, page, sheets, names) for page, forms in files.items()}
    renamers: dict[Page, Renamer] = {}
    for declaration, page in private:
        name = declaration.children[1]
        if declaration.type == "ask":
            hint = "A case must be able to name it. To keep it apart, import the file with `as`."
            errors.append(page.error(name, "wrong-kind", "a question cannot be private", hint))
            continue
        users = [other for other in files if other is not page and name.text in words[other]]
        if users and "." in name.text:
            message = f"{name.text} is private to {PurePath(page.source.name).name}"
            errors.append(
                users[0].error(words[users[0]][name.text], "private-name", message, "Remove `private` there.")
            )
        elif users:
            renamer = renamers.setdefault(page, Renamer())
            stem = f"{PurePath(page.source.name).stem}."
            while any(stem + name.text in other.names.values() for other in renamers.values()):
                stem += "."
            renamer.names[name.text] = stem + name.text
            renamer.with_fields |= {name.text} if declaration.part("fields") else set()
    for page, renamer in renamers.items():
        _apply(renamer, files[page], page)


def _words(
    forms: Sequence[Form], page: Page, sheets: Mapping[Form, SheetNames], private: Collection[str]
) -> dict[str, Form]:
    """The names in a file and its sheets, each with one place where it stands. A table's rows are not parsed yet."""
    local = local_names(page, private)

    def among(words: Container[str], heading_keys: Container[str] = ()) -> list[str]:
        return [name for name in private if (word := local.get(name, name)) in words or name_key(word) in heading_keys]

    found: dict[str, Form] = {}
    for part in (part for form in forms for part in descendants(form)):
        if part.type == "NAME":
            found.setdefault(part.text, part)
        elif part.type == "ROW":
            found |= dict.fromkeys(among(set(re.findall(r"[\w.]+", part.text))), part)
        elif sheet := sheets.get(part):
            found |= dict.fromkeys(among(sheet.words, sheet.heading_keys), part)
    return found


def local_names(page: Page, names: Iterable[str]) -> dict[str, str]:
    """For each of these names that a file writes without its prefix, the way that it is written there."""
    if page.renamer is None:
        return {}
    found = {}
    for name in names:
        for dot in re.finditer(r"\.", name):
            use = token("NAME", name[dot.end() :], 0, 0)
            page.renamer(branch("goals", [use]))
            if use.text == name:
                found[name] = name[dot.end() :]
    return found


def declared_names(forms: Iterable[Form]) -> set[str]:
    return {form.children[1].text for form in forms if form.type in _DECLARING}
