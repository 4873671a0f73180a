import pytest

from reviewlint.syntax.outline import definitions_in
from tests.support.model import finding
from tests.support.secrets import TOKEN

STEPS = "".join(f"    step_{n}()\n" for n in range(12))
APP = f"import billing\n\n\ndef charge(order):\n{STEPS}    return order.total\n"
LIBRARY = "def unrelated():\n    pass\n\n\ndef apply_discount(total):\n    return total * RATE\n"
CALLER = "from app import charge\n\n\ndef checkout(cart):\n    return charge(cart.order)\n"


@pytest.fixture
def edited(repo):
    repo.commit({"app.py": APP, "lib/prices.py": LIBRARY, "shop.py": CALLER})
    changed = APP.replace("(order)", "(order, user)").replace("order.total", "apply_discount(1)")
    repo.stage({"app.py": changed})
    return repo


def test_each_round_sees_more_of_the_staged_version_and_no_line_twice(edited, run, model):
    edited.write({"lib/prices.py": LIBRARY.replace("RATE", "UNSTAGED")})
    model.finds(finding(code="return apply_discount(1)"))
    assert run("check", "--staged", "--effort", "high").code == 1
    first, second, third = (asked.prompt for asked in model.asked_for("findings"))
    assert "step_5" not in first
    assert "10     step_5()" in second and "divides by zero" in second and "RATE" not in second
    assert "## lib/prices.py\n5 def apply_discount(total):\n6     return total * RATE" in third
    assert "5     return charge(cart.order)" in third
    assert third.count("step_11") == 1 and "def unrelated" not in third
    assert len({asked.system for asked in model.asked_for("findings")}) == 1


def test_a_reply_may_ask_for_symbols_and_files(edited, run, model):
    model.always({"findings": [], "needs": ["billing.apply_discount()", "shop.py"]})
    assert run("check", "--staged").code == 0
    first, second = model.requests
    assert "RATE" not in first.prompt
    assert "total * RATE" in second.prompt and "def checkout" in second.prompt


@pytest.mark.parametrize(
    "need", [".env", "private/a.py", "hidden_helper", "untracked.py", "link.py", "../outside.py"]
)
def test_a_reply_gets_nothing_that_the_filter_withholds(repo, run, model, tmp_path, need):
    (tmp_path / "outside.py").write_text("WITHHELD = 1\n")
    (repo.root / "link.py").symlink_to("../outside.py")
    private = "def hidden_helper():\n    return 'WITHHELD'\n"
    repo.commit({".env": "WITHHELD=1\n", "private/a.py": private, "keys.py": f"KEY = '{TOKEN}'\n"})
    repo.write({"app.py": "a = 1\n", "untracked.py": "WITHHELD = 1\n"})
    model.always({"findings": [], "needs": [need, "keys.py"]})
    assert run("check", "app.py", "--exclude", "private/").code == 0
    assert "KEY = '[MASKED]'" in model.requests[1].prompt
    assert "WITHHELD" not in model.everything_sent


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
