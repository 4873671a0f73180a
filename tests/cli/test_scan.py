import os
from pathlib import Path

from tests.support.model import finding
from tests.support.repos import Repo, flawed

FILES = {
    "a.py": flawed("a", 8),
    "pkg/b.py": flawed("b", 9),
    "out/c.py": flawed("c", 10),
    ".gitignore": "out/\n",
}


def test_scan_reads_whole_files_from_disk_and_honours_gitignore(repo, run):
    repo.commit({**FILES, "a.py": "a = 1\n"})
    repo.write(FILES)
    assert run.json("scan").places == {("a.py", 8), ("pkg/b.py", 9)}
    assert run.json("scan", cwd=repo.root / "pkg").places == {("pkg/b.py", 9)}
    assert run.json("scan", "--path", "pkg", "out/c.py").places == {
        ("pkg/b.py", 9),
        ("out/c.py", 10),
    }
    assert (run("scan", "missing").code, run("scan", "out").code) == (2, 2)


def test_scan_works_outside_a_repository_and_leaves_nothing_there(run, model, tmp_path):
    plain = Repo(tmp_path / "plain")
    plain.write({**FILES, ".reviewlint/rules.yaml": "exclude: a.py"})
    before = set(plain.root.rglob("*"))
    model.finds(finding("pkg/b.py", "B_LIMIT_0 = 0"))
    assert run.json("scan", cwd=plain.root).places == {("pkg/b.py", 3), ("pkg/b.py", 9)}
    assert "whole files" in model.requests[0].prompt
    assert set(plain.root.rglob("*")) == before


def test_scan_takes_a_path_in_another_directory(repo, run, tmp_path):
    Repo(tmp_path / "plain").write(FILES)
    assert run.json("scan", "../plain/pkg/b.py").places == {("b.py", 9)}


def test_an_excluded_directory_need_not_be_readable(repo, run, monkeypatch):
    repo.commit({"volume/.gitkeep": "", "a.py": "a = 1\n"})
    listdir = os.listdir

    def refusing(path):  # permissions would not stop root
        if "volume" in Path(path).parts:
            raise PermissionError(13, "Permission denied", path)
        return listdir(path)

    monkeypatch.setattr(os, "listdir", refusing)
    result = run.json("scan", "--exclude", "volume/")
    assert (result.code, result.files["a.py"]) == (0, "reviewed")
