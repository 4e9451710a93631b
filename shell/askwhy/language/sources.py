"""Texts and the files that they import, as one sequence of statements."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from askwhy.errors import Error, LoadError, Source, Span, did_you_mean
from askwhy.language.constants import string
from askwhy.language.forms import Form, Page
from askwhy.language.namespaces import declared_names, defined_in, hide, put_in_namespace
from askwhy.language.parser import parse_part, parse_statements
from askwhy.language.sheet_names import SheetNames, sheet_names
from askwhy.model.files import file_and_part, note_read
from askwhy.model.limits import MAX_NESTING
from askwhy.model.text_files import not_utf_8, unreadable


class Text(NamedTuple):
    """With no folder, the text may read no files."""

    source: Source
    folder: Path | None = None


class FilePage(Page):
    """The page of a text that may name files."""

    in_memory: Mapping[str, str] = MappingProxyType({})
    """Text to take in place of files, by their real paths. Such a file need not exist."""


class Statement(NamedTuple):
    form: Form
    page: FilePage
    folder: Path | None

    def path(self, literal: Form, *, has_parts: bool = False) -> Path:
        """The file that a string in this statement names. One that `has_parts` may be followed by `#sheet`."""
        if self.folder is not None and self.page.in_memory:
            path = self.folder / string(literal, self.page)
            if os.path.realpath(path) in self.page.in_memory:
                note_read(file_and_part(str(path))[0])
                return path
        return path_named(literal, self.page, self.folder, has_parts=has_parts)

    def table_file(self) -> Path:
        """The file after `table … from`."""
        literal = self.form.clause("file")
        assert literal is not None
        return self.path(literal, has_parts=True)


def path_named(literal: Form, page: Page, folder: Path | None, *, has_parts: bool = False, whole: bool = False) -> Path:
    """With `whole`, a folder will do too."""
    name = string(literal, page)
    if folder is None:
        hint = "Name it in a base that is loaded from a file, or parsed with a folder."
        raise page.error(literal, "no-files", "this text may not read files", hint)
    path = folder / name
    there = os.path.exists(path) if whole else os.path.isfile(path)
    if not there and not (has_parts and os.path.isfile(str(path).rpartition("#")[0])):
        beside = os.listdir(path.parent) if os.path.isdir(path.parent) and os.access(path.parent, os.R_OK) else []
        hint = did_you_mean(path.name, beside) or "Paths are relative to the file that names them."
        raise page.error(literal, "no-such-file", f"there is no file {name}", hint)
    note_read(file_and_part(str(path))[0])
    return path


def read_file(path: Path) -> Text:
    """A `.kb` file; a `LoadError` if it cannot be read."""
    note_read(path)
    try:
        return Text(Source(str(path), path.read_text(encoding="utf-8-sig")), path.parent)
    except UnicodeDecodeError as error:
        span = Span(Source(str(path)), error.object.count(b"\n", 0, error.start) + 1)
        problem = not_utf_8(span)
    except OSError as error:
        problem = unreadable(path, error)
    raise LoadError([problem])


def page_of(source: Source) -> FilePage:
    """A text reads the same with or without a byte order mark, and with any system's line ends."""
    text = source.text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return FilePage(source if text == source.text else Source(source.name, text))


def bundle_folder() -> Path:
    """Where the bundled bases are."""
    return Path(*import_module("askwhy.kb").__path__)


def _bundled(name: str) -> Path | None:
    return next(bundle_folder().rglob(f"{name}.kb"), None) if name.isidentifier() else None


class Gathering:
    """Each import is replaced by its statements, the first time that the file is named."""

    def __init__(self, texts: Sequence[Text], edited: Mapping[Path, str], errors: list[Error]) -> None:
        self.statements: list[Statement] = []
        self.sources: list[Source] = []
        self.libraries: set[Source] = set()
        self.files: set[Source] = set()
        self.skipped: list[str] = []
        """The text of statements that did not parse."""
        self.incomplete = False
        """Whether an import failed, so that any name might have been defined."""
        self._errors = errors
        self._edited = {os.path.realpath(path): text for path, text in edited.items()}
        self._read: set[tuple[str, str]] = set()
        self._open: dict[str, str] = {}
        self._forms: dict[Page, list[Form]] = {}
        self._prefixes: dict[Page, str] = {}
        self._private: list[tuple[Form, Page]] = []
        for text in texts:
            self._add(text)
        self.namespaces = frozenset(prefix.partition(".")[0] for prefix in self._prefixes.values())
        if self._prefixes or self._private:
            self._rename()

    def _rename(self) -> None:
        outside = declared_names(each.form for each in self.statements if each.page not in self._prefixes)
        hiding = {page for _, page in self._private}
        sheets = {
            each.form: self._names_in_sheet(each, outside)
            for each in self.statements
            if each.form.type == "table" and each.form.part("file")
            if each.page in self._prefixes or hiding - {each.page}
        }
        for page, prefix in self._prefixes.items():
            put_in_namespace(self._forms[page], sheets, page, prefix, outside)
        if self._private:
            hide(self._private, {page: self._in_full(page) for page in self._forms}, sheets, self._errors)

    def _names_in_sheet(self, table: Statement, outside: set[str]) -> SheetNames:
        known = outside.union(dict(defined_in(self._forms[table.page])))
        return sheet_names(table.table_file, table.form.children[1].text, known)

    def _in_full(self, page: Page) -> list[Form]:
        """A file's statements, with those that took the short cut past the parser parsed after all."""
        forms = self._forms[page]
        return [parse_part("statement", page, f.start, f.end) if f.type == "plain_facts" else f for f in forms]

    def _add(self, text: Text, *, is_library: bool = False, prefix: str = "") -> None:
        key = _file_behind(text, self._edited) or str(id(text))
        if (key, prefix) in self._read:
            return
        self._read.add((key, prefix))
        self._open[key] = Path(text.source.name).name
        page = page_of(Source(text.source.name, self._edited[key]) if key in self._edited else text.source)
        page.in_memory = self._edited
        self.sources.append(page.source)
        if _file_behind(text, self._edited) or len(self.sources) == 1:
            self.files.add(page.source)
        if is_library:
            self.libraries.add(page.source)
        page.namespaces |= {each.partition(".")[0] for each in self._prefixes.values() if len(self._open) == 1}
        if prefix:
            self._prefixes[page] = prefix
        own = self._forms[page] = []
        is_renamed = bool(prefix) or "private" in page.text
        for form in parse_statements(page, self._errors, self.skipped, short_cuts=not is_renamed):
            if form.type == "private":
                self._private.append((form := form.children[1], page))
            own.append(form)
            statement = Statement(form, page, text.folder)
            if form.type != "import":
                self.statements += [] if is_library and form.type == "test" else [statement]
                continue
            try:
                imported = self._imported(statement)
                # A bundled base's tests are about its own facts, to which the importing base may add.
                inner = ".".join(filter(None, [prefix, form.children[-1].text])) if form.part("AS") else ""
                self._add(imported, is_library=imported.folder == bundle_folder(), prefix=inner)
            except Error as error:
                error.span = error.span or page.span(form)
                self._errors.append(error)
                self.incomplete = self.incomplete or error.code != "import-cycle"
        del self._open[key]

    def _imported(self, statement: Statement) -> Text:
        literal, page = statement.form.children[1], statement.page
        try:
            path = statement.path(literal)
        except Error:
            if not (bundled := _bundled(string(literal, page))):
                raise
            path = bundled
        if (key := os.path.realpath(path)) in self._open:
            circle = [*list(self._open.values())[list(self._open).index(key) :], path.name]
            hint = "Move what they share to a file of its own."
            raise page.error(literal, "import-cycle", f"these files import each other: {' -> '.join(circle)}", hint)
        if len(self._open) >= MAX_NESTING:
            raise page.error(literal, "limit-nesting", f"imports may be nested at most {MAX_NESTING} deep")
        return Text(Source(str(path)), path.parent) if key in self._edited else read_file(path)


def _file_behind(text: Text, edited: Mapping[str, str]) -> str | None:
    path = text.folder and text.folder / Path(text.source.name).name
    real = path and os.path.realpath(path)
    return real if real and (real in edited or os.path.isfile(real)) else None
