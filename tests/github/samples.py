"""Code for a pull request, and ways to move its base."""

from tests.support.model import finding

DIVISION = "    return total / len(items)"
AVERAGE = f"def average(items):\n    total = sum(items)\n{DIVISION}\n"
GUARDED = AVERAGE.replace("len(items)", "max(1, len(items))")
ZERO_DIVISION = finding("app.py", DIVISION)


def commit_to_main(repo, files):
    repo.git("switch", "--quiet", "main")
    commit = repo.commit(files)
    repo.git("switch", "--quiet", "feature")
    return commit


def start_from(repo, files):
    """Put files into the base that the pull request grows from."""
    commit_to_main(repo, files)
    repo.git("merge", "--quiet", "--ff-only", "main")


def shell_calls(number):
    """A module with that many findings, from line 2 on."""
    return "import os\n" + "".join(f'os.system(f"tool{n} {{name}}")\n' for n in range(number))
