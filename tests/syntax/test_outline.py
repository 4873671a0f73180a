import pytest

from reviewlint.syntax.outline import definitions_in


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", "import os\nclass A:\n  def total(self, a):\n    b = a\n    return b\n"),
        (
            "javascript",
            "import a from 'a'\n\nconst total = (a) => {\n  const b = a\n  return b }\n",
        ),
        (
            "typescript",
            "import a from 'a'\nclass A {\n total(a: A) {\n  const b = a\n return b }}\n",
        ),
        ("tsx", "import a from 'a'\n\nfunction total(a) {\n  const b = a\n  return <b/> }\n"),
        ("go", 'import "os"\n\nfunc (s *S) total(a int) int {\n  var b = a\n  return b }\n'),
        ("java", "import a.B;\nclass A {\n int total(int a) {\n  int b = a;\n  return b; }}\n"),
        ("csharp", "using A;\nclass A {\n int total(int a) {\n  int b = a;\n  return b; }}\n"),
        ("c", "#include <a.h>\n\nstatic int *total(struct s *a) {\n  int b;\n  return a; }\n"),
        ("cpp", "#include <a>\n\nint ns::A::total(int a) const {\n  int b = a;\n  return b; }\n"),
        ("rust", "use a::b;\nimpl A {\n fn total(a: u8) -> u8 {\n  let b = a;\n  b }}\n"),
        ("php", "<?php use A\\B;\nclass A {\n function total($a) {\n  $b = $a;\n  return $b; }}\n"),
        ("kotlin", "import a.B\n\nfun total(a: Int): Int {\n  val c = a\n  return c }\n"),
        ("swift", "import A\n\nfunc total(a: Int) -> Int {\n  let c = a\n  return c }\n"),
    ],
)
def test_definitions_are_found_in_each_language(language, code):
    lines = {definition.name: definition.lines for definition in definitions_in(code, language)}
    assert lines["total"] == range(3, 6)
    assert "b" not in lines


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("java", "class A { void run() { int result = compute(); Runnable next = A::go; } }"),
        ("csharp", "class A { void run() { var result = compute(); } }"),
    ],
)
def test_a_local_that_holds_the_result_of_a_call_is_no_definition(language, code):
    assert [one.name for one in definitions_in(code, language)] == ["A", "run"]


def test_a_property_is_a_definition_only_if_it_holds_a_function():
    code = "const visitors = { Fragment: (node) => { walk(node) }, depth: 1 }"
    assert [one.name for one in definitions_in(code, "javascript")] == ["visitors", "Fragment"]
