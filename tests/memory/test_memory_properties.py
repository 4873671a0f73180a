"""Random sequences of edits, reverts, rebases and outages, against an erratic model."""

import random
import re
from itertools import count

import pytest

from tests.support.model import Http, finding

PATHS = ("a.py", "b.py", "c.py")


def text_of(functions):
    return "\n\n".join(
        f"def {name}():\n" + "".join(f"    {line}\n" for line in lines)
        for name, lines in functions.items()
    )


class Story:
    """Every line is unique, so a line's text says whether the model has seen it."""

    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), count()
        self.base = {
            path: {f"f{n}": [self.line() for _ in range(9)] for n in range(3)} for path in PATHS
        }
        self.head, self.earlier = self.copy(self.base), []

    def line(self):
        return f"{self.random.choice(['step', 'step', 'bug'])}_{next(self.numbers)}_x()"

    @staticmethod
    def copy(files):
        return {
            path: {name: list(lines) for name, lines in functions.items()}
            for path, functions in files.items()
        }

    def advance(self):
        path, name = self.random.choice(PATHS), f"f{self.random.randrange(3)}"
        lines, kind = self.head[path][name], self.random.random()
        self.earlier.append(self.copy(self.head))
        if kind < 0.4:
            lines.insert(self.random.randrange(len(lines) + 1), self.line())
        elif kind < 0.6 and len(lines) > 2:
            del lines[self.random.randrange(len(lines))]
        elif kind < 0.7:
            self.head[path] = self.copy(self.random.choice([self.base, *self.earlier]))[path]
        elif kind < 0.8:
            self.head[path][f"g{next(self.numbers)}"] = [self.line() for _ in range(4)]
        else:
            upstream = f"upstream_{next(self.numbers)}_x()"
            for files in (self.base, self.head, *self.earlier):
                files[path][name].insert(0, upstream)

    def changed(self):
        base, head = (
            {line for f in files.values() for lines in f.values() for line in lines}
            for files in (self.base, self.head)
        )
        return {("+", line) for line in head - base} | {("-", line) for line in base - head}


@pytest.mark.parametrize("seed", range(6))
def test_every_changed_line_was_shown_and_no_blocker_vanishes(repo, run, model, seed):
    story, dice = Story(seed), random.Random(seed)
    shown, refuted, blockers, is_down = set(), set(), set(), False

    def script(asked):
        if is_down:
            return Http(400)
        if asked.kind == "verdicts":
            bugs = re.findall(r"(?m)^(\d+)\. .*(bug_\d+_x\(\))", asked.prompt)
            gone = [(number, bug) for number, bug in bugs if dice.random() < 0.2]
            refuted.update(bug for _, bug in gone)
            return {
                "verdicts": [
                    {
                        "id": pair[0],
                        "verdict": "dismiss" if pair in gone else "keep",
                        "reason": "so",
                    }
                    for pair in bugs
                ]
            }
        rows = re.findall(r"(?m)^\d*([+-])    (\S+)$", asked.prompt)
        shown.update(rows)
        bugs = [
            line for sign, line in rows if sign == "+" and "bug" in line and dice.random() < 0.6
        ]
        return {"findings": [finding(None, bug, content=bug) for bug in bugs]}

    model.script = script
    for step in range(14):
        story.advance()
        for branch, files in (("main", story.base), ("topic", story.head)):
            repo.git("checkout", "-qB", branch, "main")
            repo.stage({path: text_of(functions) for path, functions in files.items()})
            repo.git("commit", "-q", "--allow-empty", "-m", f"Step {step}")
        is_down = dice.random() < 0.15
        result = run.json(
            "check", "--from", "main", "--effort", dice.choice(["low", "medium", "medium"])
        )
        now = {found["content"] for found in result.findings if found["gates"]}
        assert result.code == 3 or story.changed() <= shown
        assert {bug for bug in blockers - refuted if ("+", bug) in story.changed()} <= now
        blockers = now
    assert shown
