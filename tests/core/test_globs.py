import random

import pytest
from pathspec import GitIgnoreSpec

from reviewlint.core.errors import UserError
from reviewlint.core.globs import check_globs, matches


@pytest.mark.filterwarnings("ignore:Possible nested set")
def test_the_shortcuts_never_disagree_with_pathspec():
    rng = random.Random(2)
    pieces = [
        "a",
        "bc",
        "/",
        "/",
        "*",
        "**",
        "?",
        "[ab]",
        "[",
        "]",
        "\\*",
        "\\",
        "!",
        ".py",
        "#",
        " ",
    ]
    matched = 0
    for _ in range(4000):
        globs = ["".join(rng.choices(pieces, k=rng.randrange(1, 5))).strip() for _ in range(2)]
        path = "/".join(
            rng.choices(["a", "bc", "a.py", "*", "[a", "!a", "b c"], k=rng.randrange(1, 4))
        )
        try:
            check_globs(globs, "here")
        except UserError:
            continue
        expected = GitIgnoreSpec.from_lines(globs, backend="simple").match_file(path)
        assert matches(globs, path) == expected, (globs, path)
        matched += expected
    assert matched > 300
