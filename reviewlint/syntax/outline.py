"""The definitions of a file."""

import re
from functools import cache
from typing import NamedTuple

from ast_grep_py import SgNode

from reviewlint.core.limits import OUTLINE_LINES
from reviewlint.core.source import SourceFile, per_source
from reviewlint.syntax.embedded import embedded_in, is_notebook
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
    method_signature abstract_method_signature function_signature_item method_elem mod_item module
    property_signature field_definition enumerator enum_variant enum_constant
    enum_member_declaration pair
"""
# These count only outside functions, or when their value is a function.
_VARIABLE_KINDS = {"variable_declarator", "assignment", "var_spec", "const_spec", "pair"}
_CALLABLE = re.compile("(?:function|method|constructor|lambda)(?!_(?:call|invocation|reference))")
_MINOR = re.compile(
    "variable|assignment|field|property|impl_item|enumerator|variant|constant|member"
)
_WORD = re.compile(r"[A-Za-z_]\w*")


class Definition(NamedTuple):
    name: str
    lines: range
    # The lines before the body.
    signature: range
    is_callable: bool
    # A variable, a field or a block that extends a type, rather than what a name usually means.
    is_minor: bool = False


def definitions_in(text: str, language: str | None) -> list[Definition]:
    """In the order in which they start."""
    kinds = _known_kinds(language) if language else []
    nodes = (
        parse(text, language).find_all(any=[{"kind": k} for k in kinds])
        if language and kinds
        else []
    )
    return list(filter(None, map(_definition, nodes)))


@cache
def _known_kinds(language: str) -> list[str]:
    root, known = parse("", language), []
    for kind in _DEFINITION_KINDS.split():
        try:
            search(root, {"rule": {"kind": kind}})
        except PatternError:
            continue
        known.append(kind)
    return known


def _definition(node: SgNode) -> Definition | None:
    kind, body = node.kind(), node.field("body")
    is_callable = bool(_CALLABLE.search(kind))
    if kind in _VARIABLE_KINDS:
        value = node.field("value") or node.field("right")
        is_callable = value is not None and bool(_CALLABLE.search(value.kind()))
        if not is_callable and kind == "pair":
            return None
        if not is_callable and any(_CALLABLE.search(above.kind()) for above in node.ancestors()):
            return None
        body = value.field("body") if value else None
    elif (kind.endswith("_specifier") and body is None) or node.parent() is None:
        return None  # in C, a mere mention of a struct; in Python, the module
    if not (name := _name(node)):
        return None
    lines = _lines(node)
    parameters = node.field("parameters")
    last = _lines(parameters).stop if parameters else _lines(body or node).start + 1
    is_minor = not is_callable and bool(_MINOR.search(kind))
    return Definition(name, lines, range(lines.start, last), is_callable, is_minor)


def _name(node: SgNode) -> str | None:
    if node.kind() == "impl_item" and (extended := node.field("type")):
        return next(reversed(_WORD.findall(extended.text().partition("<")[0])), None)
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
def outline(source: SourceFile) -> list[Definition]:
    text = "\n".join(source.lines)
    if len(source.lines) > OUTLINE_LINES:
        return []
    if is_notebook(source.path):  # its lines are those of its cells already
        return definitions_in(text, "python")
    if scripts := embedded_in(source.path, text):
        return definitions_in("\n".join(scripts.lines), scripts.language)
    return definitions_in(text, language_of(source.path, text))
