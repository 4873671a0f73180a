import pytest

from reviewlint.syntax.search import parse, search
from reviewlint.syntax.windows import Searchable

CALLS = "".join(f"    keep({n});\n    risky(\n        {n});\n" for n in range(1400))


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("python", f"risky(0)\ndef main():\n{CALLS}risky(1)\n"),
        ("javascript", f"risky(0);\nclass A {{ main() {{\n{CALLS}}} }}\nrisky(1);"),
    ],
    ids=["python", "javascript"],
)
def test_a_wide_block_gives_the_same_matches_in_windows(language, text):
    config = {"rule": {"pattern": "risky($A)"}}
    windowed = Searchable(text, language)
    assert len(windowed._windows) > 10
    assert windowed.search(config) == search(parse(text, language), config)
    assert len(windowed.search(config)) == 1402
