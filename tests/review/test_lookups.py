"""What a model can look up, and what it is told."""

import pytest

from tests.support.model import lookup
from tests.support.repos import many_lines
from tests.support.secrets import TOKEN

BODY = "".join(f"        self.step_{n}()\n" for n in range(150))
LEDGER = f"class Ledger:\n    @locked\n    def close(self):\n{BODY}        self.is_open = False\n"
FILES = {
    "books/ledger.py": LEDGER,
    "a/audit.py": "class AuditLedger(Ledger):\n    def close(self):\n        sign()\n",
    "a/door.py": "class Door:\n    def close(self):\n        slam()\n",
    "a/notes.py": "# is_open is explained here\n",
    "a/test_ledger.py": "def test_it(ledger):\n    ledger.is_open = True\n",
    "z/report.py": "def show(ledger):\n    a = 1\n    b = 2\n    return ledger.is_open\n",
    "settings.toml": "retries = 3\n",
}


@pytest.fixture
def look(repo, run, model):
    """The answers to some look-ups, in a review of one edit to a/app.py."""
    repo.commit({**FILES, "a/app.py": "def total(items):\n    return 0\n"})
    repo.write({"a/app.py": "def total(items):\n    return 1\n"})

    def look(*lookups, args=()):
        model.looks_up(*lookups)
        assert run("check", "a/app.py", "--no-cache", *args).code == 0
        return model.requests[-1].messages[-1].rpartition("\n\n")[0]

    return look


@pytest.mark.parametrize("name", ["Ledger.close", "books::Ledger::close()", "ledger.close"])
def test_a_qualified_name_gives_that_whole_definition_and_no_namesake(look, name):
    answer = look(lookup("definition", name))
    assert "## books/ledger.py\n2     @locked\n3     def close(self):\n" in answer
    assert answer.endswith("154         self.is_open = False\nThere is no other definition.")
    assert "slam" not in answer and "sign()" not in answer


def test_a_class_comes_before_its_subclasses_and_namesakes_are_named(look):
    assert look(lookup("definition", "Ledger")).count("## ") == 1
    answer = look(lookup("definition", "close"))
    assert "sign()" in answer and "slam()" in answer
    assert "Also defined at books/ledger.py:3-154." in answer
    assert 'None was found in "Window"' in look(lookup("definition", "Window.close"))


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("l.go", "func (d *Door) shut() { b() }\nfunc (s *Safe) shut() { wanted() }\n"),
        (
            "l.rs",
            "impl Door { fn shut() {b()} }\nimpl<T> Lock for Safe<T> {\n fn shut() {wanted()}\n}",
        ),
        ("l.cpp", "void Door::shut() { b(); }\nvoid Safe::shut() { wanted(); }\n"),
        (
            "L.java",
            "class Door { void shut() { b(); } }\nclass Safe {\n void shut() { wanted(); }\n}",
        ),
        ("L.cs", "class Door { void shut() { b(); } }\nclass Safe {\n void shut() => wanted();\n}"),
        ("l.ts", "class Door { shut() { b() } }\nclass Safe {\n async shut() { wanted() }\n}"),
        ("l.js", "Door.prototype.x = 1\nclass Safe {\n shut = () => { wanted() }\n}"),
        (
            "l.rb",
            "class Door\n def shut\n  b()\n end\nend\nclass Safe\n def shut\n  wanted()\n end\nend",
        ),
        ("safe.c", "int shut(void);\nint\nshut(void)\n{\n  wanted();\n}\n"),
        ("Safe.svelte", "<script>\n\tfunction shut() {\n\t\twanted();\n\t}\n\tb();\n</script>\n"),
    ],
)
def test_definitions_in_other_languages(repo, look, path, code):
    repo.stage({path: code})
    answer = look(lookup("definition", "Safe.shut"))
    assert "wanted()" in answer and "b()" not in answer
    assert "None was found" not in answer and "No definition" not in answer


def test_references_put_writers_first_and_tests_and_comments_last(look):
    assert look(lookup("references", "is_open")).splitlines()[1:] == [
        *("## books/ledger.py", "@@ close", "154 self.is_open = False"),
        *("## z/report.py", "@@ show", "4 return ledger.is_open"),
        *("## a/test_ledger.py", "@@ test_it", "2 ledger.is_open = True"),
        *("## a/notes.py", "@@", "1 # is_open is explained here"),
        "That is all.",
    ]


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        (lookup("search", r"^retries = \d$"), "## settings.toml\n@@\n1 retries = 3\nThat is all."),
        (lookup("search", "close", path="a/d*.py"), "2 def close(self):\nThat is all."),
        (lookup("search", "nowhere_at_all"), "No match anywhere."),
        (lookup("search", "slam", path="books"), "No match in those files."),
        (lookup("search", "(?<=a)b"), "no valid RE2 expression"),
        (lookup("search", r"step_\d+"), "more, in books/ledger.py"),
        (lookup("definition", "sign"), "No definition was found, so these are its mentions."),
        (lookup("references", "()"), "Give a name"),
        (lookup("read", path="report.py", lines="2-3"), "2     a = 1\n3     b = 2\nThe file has 4"),
        (lookup("read", path="z/report.py", lines=3), "1 def show(ledger):\n2     a = 1\n3 "),
        (lookup("read", path="z/report.py", lines="90-99"), "That file has 4 lines."),
        (lookup("read", path="a"), "That names several files"),
        (lookup("read", path="gone.py"), "No file has that path."),
        (lookup("read", path="a/app.py"), "Lines 1-2 are shown above."),
        (lookup("definition", "total", old=True), "2     return 0\n"),
    ],
    ids=range(15),
)
def test_every_answer_says_which_kind_it_is(look, asked, answer):
    assert answer in look(asked)


def test_what_is_cut_says_how_to_get_the_rest(repo, look):
    repo.stage({"long.py": many_lines("row", 2000)})
    answer = look(lookup("read", path="long.py"), lookup("definition", "Door"))
    last = int(answer.partition("\nCut for room")[0].splitlines()[-1].split()[0])
    assert f"read lines {last + 1}-2000 for the rest" in answer
    assert "slam()" in answer


def test_an_expression_that_would_backtrack_for_ever_is_answered(repo, look):
    repo.stage({"as.txt": "a" * 5000 + "!\n"})
    assert "No match anywhere" in look(lookup("search", "^(a|aa)+(a+)+$"))


def test_a_common_name_stops_early_and_says_so(repo, look):
    repo.stage({f"many/m{n}.py": "value = 1\n" for n in range(400)})
    assert "\nOver " in look(lookup("references", "value"))


def test_a_staged_review_looks_at_the_index(repo, look):
    repo.stage({})
    repo.write({"a/door.py": FILES["a/door.py"].replace("slam", "UNSTAGED")})
    assert "slam()" in look(lookup("definition", "Door"), args=["--staged"])


@pytest.mark.parametrize("old", [False, True])
def test_nothing_that_is_withheld_or_masked_shows_even_by_a_count(repo, run, model, tmp_path, old):
    (tmp_path / "outside.py").write_text("WITHHELD = 1\n")
    (repo.root / "link.py").symlink_to("../outside.py")
    hidden = {".env": "WITHHELD=1\n", "private/a.py": "def helper():\n    return 'WITHHELD'\n"}
    repo.commit({**hidden, "keys.py": f"KEY = '{TOKEN}'\n"})
    repo.write({"app.py": "a = 1\n", "untracked.py": "WITHHELD = 1\n"})

    def answers(*lookups):
        model.looks_up(*({**one, "old": old} for one in lookups))
        assert run("check", "app.py", "--exclude", "private/", "--no-cache").code == 0
        blocks = model.requests[-1].messages[-1].split("\n\n")[:-1]
        return [block.partition("\n")[2] for block in blocks]

    paths = (*hidden, "untracked.py", "link.py", "../outside.py", "keys.py")
    *refusals, keys = answers(*(lookup("read", path=path) for path in paths))
    assert all("withheld" in text or "No file has that path" in text for text in refusals)
    assert "KEY = '[MASKED]'" in keys
    guesses = ("WITHH[E]LD", TOKEN[:8], "no_such_text")
    assert len(set(answers(*(lookup("search", guess) for guess in guesses)))) == 1
    assert len(set(answers(lookup("definition", "helper"), lookup("definition", "absent")))) == 1
    assert "WITHHELD" not in model.everything_sent


def test_a_file_that_the_clone_lacks_is_admitted(repo, look):
    oid = repo.git("rev-parse", "HEAD:a/door.py")
    (repo.root / ".git/objects" / oid[:2] / oid[2:]).unlink()
    assert "1 file missing from this clone" in look(lookup("references", "slam"))


def test_ask_can_look_things_up(look, run, model):
    look()
    replies = {
        1: {"answer": "", "lookups": [lookup("definition", "Door")]},
        2: {"answer": "Slams."},
    }
    model.script = lambda asked: replies[asked.round]
    assert run("ask", "last", "What does a door do?").out == "Slams.\n"
    assert "slam()" in model.requests[-1].messages[-1]
