"""Which files ast-grep can parse, and as what. It panics on any other language."""

import re

_EXTENSIONS = {
    "bash": "sh bash ksh zsh bats",
    "c": "c",
    "cpp": "cc cpp cxx c++ h hh hpp hxx ino cu",
    "csharp": "cs csx",
    "css": "css",
    "dart": "dart",
    "elixir": "ex exs",
    "go": "go",
    "haskell": "hs",
    "hcl": "tf hcl",
    "html": "html htm",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "json": "json",
    "kotlin": "kt kts",
    "lua": "lua",
    "nix": "nix",
    "php": "php phtml",
    "python": "py pyi pyw",
    "ruby": "rb rake gemspec",
    "rust": "rs",
    "scala": "scala sc",
    "solidity": "sol",
    "swift": "swift",
    "tsx": "tsx",
    "typescript": "ts mts cts",
    "yaml": "yml yaml",
    "zig": "zig",
}
_BY_EXTENSION = {ext: language for language, exts in _EXTENSIONS.items() for ext in exts.split()}
_BY_INTERPRETER = {
    "sh": "bash",
    "bash": "bash",
    "dash": "bash",
    "zsh": "bash",
    "python": "python",
    "node": "javascript",
    "ruby": "ruby",
    "php": "php",
}

LANGUAGES = tuple(_EXTENSIONS)


def language_of(path: str, text: str = "") -> str | None:
    """By extension, or by the `#!` line of a file that has none."""
    _, dot, extension = path.rpartition("/")[2].rpartition(".")
    if dot:
        return _BY_EXTENSION.get(extension.lower())
    return _BY_INTERPRETER.get(interpreter_of(text))


def interpreter_of(text: str) -> str:
    """The program of the `#!` line, without its version; empty if there is none."""
    shebang = re.match(r"#! ?\S*/(?:env +(?:-\S+ +)*)?([a-z]+)", text[:200])
    return shebang[1] if shebang else ""


def extensions_of(language: str) -> list[str]:
    return _EXTENSIONS[language].split()
