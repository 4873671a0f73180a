"""The kinds of file whose comments are known, and the text in them that a comment would spoil."""

import re
from typing import NamedTuple

from reviewlint.syntax.languages import interpreter_of, language_of


class Dialect(NamedTuple):
    # A format string.
    comment: str
    # Strings and the like are known either to a grammar, or to a regex that matches each whole.
    grammar: str | None = None
    literals: str = ""
    # Whether a comment may follow code, and whether it may stand on a line of its own.
    trails: bool = True
    leads: bool = True
    # What ends a line that goes on in the next.
    continuation: tuple[str, ...] = ("\\",)


def _between(opener: str, closer: str) -> str:
    return rf"{opener}(?s:.*?)(?:{closer}|\Z)"


def _quoted(*quotes: str, escape: str = r"\\") -> str:
    return "|".join(rf"{q}(?s:{escape}.|(?!{q}).)*+(?:{q}|\Z)" for q in quotes)


def _any(*patterns: str) -> str:
    return "|".join(patterns)


_BLOCK = _between(r"/\*", r"\*/")
# These end with their line, so that a stray quote misleads no further.
_SHORT = r""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
_TRIPLE = _quoted('"""', "'''")
_HEREDOC = r"""<<[-~]?["']?(?P<end>[A-Za-z_]\w*)(?s:.*?)(?:^[ \t]*(?P=end)$\n?|\Z)"""
_RAW_STRING = r'R"(?P<end>[^\s()]{0,16})\((?s:.*?)(?:\)(?P=end)"|\Z)'
_SLASHY = r"(?<=[=~(,:])[ \t]*" + _between("/(?![/*])", r"(?<!\\)/")
_PERL_QUOTE = r"\bq[qwrx]?\s*(?:\([^)]*|\{[^}]*|\[[^\]]*|/[^/]*|\|[^|]*)"
_INDENTED_VALUE = r"^(?P<indent>[ \t]*+)[\w\"].*[=:].*(?:\n+(?P=indent)[ \t]+\S.*)+"
_FENCE = r"^[ \t>]*(?P<fence>```+|~~~+)(?s:.*?)(?:^[ \t>]*(?P=fence).*\n|\Z)"
# A trailing comment would unmake these: indented code, rules, tables' rules, link definitions.
_MARKDOWN_LINE = r"^(?:(?: {4}|\t).*|[-=*_|: ]+|\[.+\]:.*|.*  )\n"

_C = Dialect("// {}", literals=_any("//.*", _BLOCK, _RAW_STRING, _SHORT))
_MATLAB = Dialect("% {}", literals=_between(r"^\s*%\{", r"%\}"), continuation=("...",))
_SETTINGS = Dialect("# {}", trails=False)
_INI = _SETTINGS._replace(literals=_INDENTED_VALUE)
HTML = Dialect("<!-- {} -->", literals="html")
XML = HTML._replace(literals="xml")
PHP = Dialect("// {}", "php")
CSS = Dialect("/* {} */", literals=_any(_BLOCK, _SHORT))

_GRAMMARS = {
    "# {}": "bash elixir hcl nix python ruby yaml",
    "// {}": "csharp dart go java javascript kotlin php rust scala solidity swift tsx typescript",
    "-- {}": "haskell lua",
}
_BY_GRAMMAR = {name: Dialect(form, name) for form, all in _GRAMMARS.items() for name in all.split()}
# Each is an extension, a whole name, or the interpreter of a script.
_NAMES = {
    "c h cc cpp cxx c++ hh hpp hxx ino cu mm proto jsonc json5": _C,
    "zig": Dialect("// {}", literals=_any("//.*", _SHORT, r"\\\\.*\n")),
    "groovy gradle gvy jenkinsfile": Dialect(
        "// {}", literals=_any("//.*", _BLOCK, _TRIPLE, _between(r"\$/", r"/\$"), _SLASHY, _SHORT)
    ),
    "css": CSS,
    "scss less": Dialect("// {}", literals=_any(_BLOCK, _SHORT, "//.*")),
    "sql": Dialect(
        "-- {}",
        literals=_any(
            "--.*",
            _BLOCK,
            _quoted("'", '"', "`"),
            r"(?P<tag>\$\w*\$)(?s:.*?)(?:(?P=tag)|\Z)",
            _between(r"(?i:\bfrom stdin\b)", r"^\\\.\n"),
        ),
    ),
    "elm": Dialect("-- {}", literals=_any("--.*", _between(r"\{-", r"-\}"), _TRIPLE, _SHORT)),
    "toml pipfile": Dialect(
        "# {}", literals=_any("#.*", _quoted('"""'), _between("'''", "'''"), "'.*?'", _SHORT)
    ),
    "graphql gql": Dialect("# {}", literals=_any("#.*", _TRIPLE, _SHORT)),
    "r": Dialect("# {}", literals=_any("#.*", _quoted('"', "'"))),
    "pl pm perl": Dialect(
        "# {}",
        literals=_any(
            r"(?<!\$)#.*",
            _between(r"^=\w", r"^=cut.*\n"),
            r"^__(?:END|DATA)__(?s:.*)",
            _HEREDOC,
            _PERL_QUOTE,
            _quoted('"', "'", "`"),
        ),
    ),
    "ps1 psm1 pwsh": Dialect(
        "# {}",
        literals=_any(
            _between("<#", "#>"),
            "#.*",
            _between("@[\"']$", "^[\"']@"),
            _quoted('"', escape="`"),
            _between("'", "'"),
        ),
        continuation=("`",),
    ),
    "clj cljs cljc lisp el": Dialect("; {}", literals=_any(";.*", r"\\.", _quoted('"'))),
    "erl hrl": Dialect("% {}", literals=_any("%.*", r"\$\\?.", _quoted('"', "'"))),
    "tex": Dialect(
        "% {}",
        literals=_between(r"\\begin\{(?:[vV]erbatim|lstlisting|minted)", r"\\end\{.*\n"),
        trails=False,
    ),
    "md markdown": Dialect(
        "<!-- {} -->",
        literals=_any(
            _between(r"\A---\n", r"^---\n"),
            _FENCE,
            _between("<!--", "-->"),
            _between(r"<(?:pre|script|style)\b", r"</(?:pre|script|style)>"),
            r"`[^`\n]*(?:\n[^`\n]+)?`|<\w[^<>]*>",
            _MARKDOWN_LINE,
        ),
        leads=False,
    ),
    "html htm vue svelte": HTML,
    "xml xhtml svg xsd xsl xslt plist csproj props targets xaml resx wsdl": XML,
    "dockerfile containerfile": _SETTINGS._replace(literals=_HEREDOC, continuation=("\\", "`")),
    "makefile gnumakefile mk": _SETTINGS._replace(
        literals=_between(r"^(?:\w+ )?define\b", r"^endef\b")
    ),
    "env": _SETTINGS._replace(literals=_any("^#.*", "=[ \t]*(?:" + _quoted('"', "'") + ")")),
    "properties npmrc gitignore dockerignore gitattributes codeowners requirements.txt": _SETTINGS,
    "cfg editorconfig pypirc": _INI,
    "ini": _INI._replace(comment="; {}"),
    "gemfile rakefile vagrantfile podfile": _BY_GRAMMAR["ruby"],
    "bzl bazel": _BY_GRAMMAR["python"],
    "tfvars": _BY_GRAMMAR["hcl"],
    "envrc bashrc zshrc": _BY_GRAMMAR["bash"],
}
_BY_NAME = {name: dialect for names, dialect in _NAMES.items() for name in names.split()}
# These also come first in a name, as in `Dockerfile.dev` and `.env.local`.
_STEM = re.compile(r"(?:\.(?=env))?(dockerfile|containerfile|jenkinsfile|makefile|(?<=\.)env)\.")


def dialect_of(path: str, text: str) -> Dialect | None:
    name = path.rpartition("/")[2].lower()
    _, dot, extension = name.rpartition(".")
    if text.startswith("<?xml") and extension not in ("php", "phtml"):
        return XML
    if dot and extension == "m":
        if re.search(r"(?m)^[ \t]*(?:#import|#include|@interface|@implementation|@import)\b", text):
            return _C
        return _MATLAB if re.search(r"(?m)^[ \t]*(?:%|function\b|classdef\b)", text) else None
    if extension == "pl" and re.search(r"(?m):-\s*$|^:-", text):
        return None  # Prolog
    stem = _STEM.match(name)
    return (
        (_BY_NAME.get(extension) if dot else None)
        or _BY_GRAMMAR.get(language_of(path, text) or "")
        or (None if dot else _BY_NAME.get(interpreter_of(text)))
        or (_BY_NAME.get(name) if dot or name.endswith(("file", "owners")) else None)
        or (_BY_NAME[stem[1]] if stem and not language_of(path) else None)
    )
