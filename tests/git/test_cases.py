import pytest

from tests.support.gitcases import CASES


@pytest.mark.parametrize("name", CASES)
def test_awkward_repository_gives_exactly_its_lines_or_refusal(name, tmp_path, run):
    case = CASES[name](tmp_path)
    result = run.json("check", *case.args, cwd=case.cwd, env=case.env)
    if case.refusal:
        assert (result.code, result.out) == (2, "")
        assert case.refusal in result.err
    else:
        assert (result.code, result.places) == (1, case.expected)
        assert len(result.findings) == len(case.expected)
    assert list(run.temp.iterdir()) == []
