"""The definitions and imports of a file."""

import re
from functools import cache
from typing import NamedTuple

from ast_grep_py import SgNode

from reviewlint.core.limits import OUTLINE_LINES
from reviewlint.core.source import SourceFile, per_source
from reviewlint.syntax.languages import language_of
from reviewlint.syntax.search import PatternError, parse, search, span_of

# The node kinds of all grammars together; each grammar knows a few of them.
_DEFINITION_KINDS = """
    function_definition function_declaration generator_function_declaration function_item
    method_definition method_declaration method singleton_method constructor_declaration
    local_function_statement property_declaration init_declaration
    class_definition class_declaration abstract_class_declaration class class_specifier
    struct_declaration struct_specifier struct_item record_declaration object_declaration
    interface_declaration protocol_declaration trait_declaration trait_item impl_item
    enum_declaration enum_specifier enum_item type_alias_declaration type_definition type_item
    type_spec const_spec var_spec const_item static_item macro_definition preproc_def
    preproc_function_def variable_declarator public_field_definition field_declaration assignment
"""
# These count only outside functions, or when their value is a function.
_VARIABLE_KINDS = {"variable_declarator", "assignment", "var_spec", "const_spec"}
_IMPORT_KINDS = """
    import_statement import_from_statement import_declaration import_header use_declaration
    using_directive namespace_use_declaration preproc_include
"""
_CALLABLE = re.compile("function|method|constructor|lambda")
_WORD = re.compile(r"[A-Za-z_]\w*")


class Definition(NamedTuple):
    name: str
    lines: range
    # The lines before the body.
    signature: range
    is_callable: bool


class Outline(NamedTuple):
    definitions: list[Definition]
    imports: list[range]


def outline_of(text: str, language: str | None) -> Outline:
    if language is None:
        return Outline([], [])
    root = parse(text, language)
    definitions = map(_definition, _nodes(root, _known_kinds(language, _DEFINITION_KINDS)))
    imports = _nodes(root, _known_kinds(language, _IMPORT_KINDS))
    return Outline(list(filter(None, definitions)), [_lines(node) for node in imports])


@cache
def _known_kinds(language: str, kinds: str) -> list[str]:
    root, known = parse("", language), []
    for kind in kinds.split():
        try:
            search(root, {"rule": {"kind": kind}})
        except PatternError:
            continue
        known.append(kind)
    return known


def _nodes(root: SgNode, kinds: list[str]) -> list[SgNode]:
    return root.find_all(any=[{"kind": kind} for kind in kinds]) if kinds else []


def _definition(node: SgNode) -> Definition | None:
    kind, body = node.kind(), node.field("body")
    is_callable = bool(_CALLABLE.search(kind))
    if kind in _VARIABLE_KINDS:
        value = node.field("value") or node.field("right")
        is_callable = value is not None and bool(_CALLABLE.search(value.kind()))
        if not is_callable and any(_CALLABLE.search(above.kind()) for above in node.ancestors()):
            return None
        body = value.field("body") if value else None
    elif kind.endswith("_specifier") and body is None:
        return None  # in C, a mere mention of a struct
    if not (name := _name(node)):
        return None
    lines = _lines(node)
    parameters = node.field("parameters")
    last = _lines(parameters).stop if parameters else _lines(body or node).start + 1
    return Definition(name, lines, range(lines.start, last), is_callable)


def _name(node: SgNode) -> str | None:
    named = node
    while inner := named.field("name") or named.field("declarator") or named.field("left"):
        named = inner
    if named is node:
        names = (child for child in node.children() if "identifier" in child.kind())
        named = next(names, node)
    words = _WORD.findall(named.text()) if named is not node else []
    return words[-1] if words else None


def _lines(node: SgNode) -> range:
    span = span_of(node)
    ends_with_newline = span.end_column == 1 and span.end_line > span.start_line
    return range(span.start_line, span.end_line + (not ends_with_newline))


@per_source
def outline(source: SourceFile) -> Outline:
    text = "\n".join(source.lines)
    is_short = len(source.lines) <= OUTLINE_LINES
    return outline_of(text, language_of(source.path, text) if is_short else None)
