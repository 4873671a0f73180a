import os
import shutil

import pytest

from tests.support.repos import DEFECT, Repo, clean, flawed


def snapshot(root):
    return {
        p: p.read_bytes() for p in root.rglob("*") if p.is_file() and "reviewlint" not in p.parts
    }


def test_paths_narrow_the_change_and_are_relative_to_the_working_directory(repo, run):
    repo.write(
        {"web/a.py": flawed("a", 8), "web/[id].py": flawed("b", 9), "webby.py": flawed("c", 8)}
    )
    assert run.json("check", "web").places == {("web/a.py", 8), ("web/[id].py", 9)}
    assert run.json("check", "[id].py", cwd=repo.root / "web").places == {("web/[id].py", 9)}


@pytest.mark.parametrize(("path", "message"), [("nope.py", "names no file"), ("..", "is outside")])
def test_a_path_that_names_nothing_is_an_error(repo, run, path, message):
    result = run("check", path)
    assert result.code == 2
    assert message in result.err


def test_an_unchanged_path_is_nothing_to_review_rather_than_clean(repo, run):
    result = run("check", "README.md")
    assert result.code == 0
    assert result.out.startswith("Nothing to review: 0 files reviewed")


def test_a_rename_is_found_before_the_change_is_narrowed(repo, run):
    repo.commit({"old.py": flawed("old", 30)})
    repo.git("mv", "old.py", "new.py")
    assert run.json("check", "--staged", "new.py").files == {"new.py": "pure rename"}


def test_a_file_moved_on_disk_keeps_its_old_defect_out_of_the_change(repo, run):
    repo.commit({"old.py": flawed("old", 30)})
    (repo.root / "old.py").rename(repo.root / "new.py")
    assert run.json("check").files == {"new.py": "pure rename"}


def test_an_empty_checkout_in_ci_names_from(repo, run):
    result = run("check", env={"CI": "true"})
    assert result.code == 2
    assert "--from" in result.err


@pytest.mark.parametrize(
    "args",
    [("--staged", "--commit", "HEAD"), ("--to", "HEAD"), ("--from", ""), ("--from", "a..b")],
)
def test_a_selection_that_makes_no_sense_is_refused(repo, run, args):
    assert run("check", *args).code == 2


def test_a_revision_is_never_taken_for_an_option(repo, run, tmp_path):
    result = run("check", f"--from=--output={tmp_path / 'written'}")
    assert (result.code, (tmp_path / "written").exists()) == (2, False)


def test_a_root_commit_is_reviewed_whole(tmp_path, run):
    Repo.init(tmp_path / "repo").commit({"app.py": flawed("app", 8)})
    assert run.json("check", "--commit", "HEAD").places == {("app.py", 8)}


def test_the_last_commit_of_a_shallow_clone_is_not_taken_for_a_root(repo, run, tmp_path):
    repo.commit({"app.py": flawed("app", 8)})
    clone = repo.clone(tmp_path / "clone", "--depth=1")
    result = run("check", "--commit", "HEAD", cwd=clone.root)
    assert result.code == 2
    assert "fetch-depth" in result.err


def test_a_linked_worktree_is_read_and_not_the_main_checkout(repo, run, tmp_path):
    repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
    Repo(tmp_path / "linked").stage({"app.py": flawed("app", 9)})
    repo.stage({"app.py": flawed("app", 12)})
    assert run.json("check", "--staged", cwd=tmp_path / "linked").places == {("app.py", 9)}


def test_a_sha256_repository(tmp_path, run):
    Repo.init(tmp_path / "repo", "--object-format=sha256").stage({"app.py": flawed("app", 8)})
    assert run.json("check", "--staged").places == {("app.py", 8)}


def test_a_partial_clone(repo, run, tmp_path):
    repo.commit({"app.py": clean("app", 8)})
    repo.commit({"app.py": flawed("app", 8)})
    repo.configure({"uploadpack.allowFilter": "true"})
    clone = repo.clone(tmp_path / "clone", "--filter=blob:none", "--no-checkout")
    assert run.json("check", "--commit", "HEAD", cwd=clone.root).places == {("app.py", 8)}


def test_a_sparse_checkout_deletes_nothing(repo, run):
    repo.commit({"in/a.py": clean("a", 8), "out/b.py": clean("b", 8)})
    repo.git("sparse-checkout", "set", "--cone", "--sparse-index", "in")
    repo.write({"in/a.py": flawed("a", 8)})
    assert run.json("check").files == {"in/a.py": "reviewed"}


def test_a_name_that_is_not_utf8_or_holds_a_newline(repo, run):
    repo.write({os.fsdecode(b"caf\xe9.py"): flawed("a", 8), "two\nlines.py": flawed("b", 9)})
    assert run.json("check").places == {("caf\\xe9.py", 8), ("two\nlines.py", 9)}


def test_intent_to_add_is_in_the_working_tree_but_not_staged(repo, run):
    repo.write({"app.py": flawed("app", 8)})
    repo.git("add", "--intent-to-add", "app.py")
    assert run.json("check", "--staged").files == {}
    assert run.json("check").places == {("app.py", 8)}


def test_a_file_that_becomes_a_directory_and_the_reverse(repo, run):
    repo.commit({"one": "text\n", "two/a.py": clean("a", 8)})
    (repo.root / "one").unlink()
    shutil.rmtree(repo.root / "two")
    repo.write({"one/app.py": flawed("app", 30), "two": "other\n"})
    assert run.json("check").places == {("one/app.py", 30)}


def test_a_directory_replaced_by_a_link_is_not_followed(repo, run, tmp_path):
    repo.commit({"pkg/a.py": clean("a", 8)})
    (repo.root / "pkg").rename(tmp_path / "outside")
    (tmp_path / "outside/a.py").write_text(flawed("a", 8))
    (repo.root / "pkg").symlink_to(tmp_path / "outside")
    result = run.json("check")
    assert (result.files, result.places) == ({"pkg": "link", "pkg/a.py": "reviewed"}, set())


def test_new_line_endings_do_not_make_an_old_defect_new(repo, run):
    repo.commit({"a.py": flawed("a", 8), "b.py": flawed("b", 8).rstrip("\n")})
    repo.write({"a.py": flawed("a", 8).replace("\n", "\r\n"), "b.py": flawed("b", 8) + DEFECT})
    result = run.json("check")
    assert (result.files["a.py"], result.places) == ("line endings only", {("b.py", 9)})


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be", "utf-8"])
def test_an_edit_to_a_file_with_a_byte_order_mark(repo, run, codec):
    before = "\ufeff# \u4e0a\u010a\n" + flawed("a", 8)
    repo.commit({"a.py": before.encode(codec)})
    repo.write({"a.py": f"{before}{DEFECT}\n".encode(codec)})
    assert run.json("check").places == {("a.py", 10)}


def test_an_unresolved_conflict_cannot_be_staged_but_shows_in_the_working_tree(repo, run):
    repo.commit({"a.txt": "base\n"})
    repo.git("switch", "-qc", "topic")
    repo.commit({"a.txt": "topic\n"})
    repo.git("switch", "-q", "main")
    repo.commit({"a.txt": "main\n"})
    repo.git("merge", "topic", status=1)
    assert "unresolved conflict" in run("check", "--staged").err
    assert run.json("check").places == {("a.txt", 1)}


def test_git_settings_alter_neither_the_result_nor_the_prompt(repo, run, model, tmp_path):
    lines = "".join(f"value_{n} = {n}\n" for n in range(40))
    repo.commit({"app.py": lines + clean("app", 8), "old.py": flawed("old", 20)})
    repo.git("mv", "old.py", "moved.py")
    repo.write({"app.py": lines.replace("= 30", "= 31") + flawed("app", 8)})
    plain = run.json("check", "--no-cache")
    (tmp_path / "order").write_text("moved.py\n")
    repo.configure(
        {
            "diff.context": "20",
            "diff.interHunkContext": "50",
            "diff.algorithm": "patience",
            "diff.renames": "false",
            "diff.renameLimit": "1",
            "diff.relative": "true",
            "diff.mnemonicPrefix": "true",
            "diff.orderFile": str(tmp_path / "order"),
            "core.abbrev": "4",
            "core.autocrlf": "true",
            "core.safecrlf": "true",
            "core.bigFileThreshold": "1",
            "core.fsmonitor": f"touch {tmp_path / 'ran'} #",
            "core.splitIndex": "true",
            "status.showUntrackedFiles": "no",
        }
    )
    odd = run.json("check", "--no-cache", env={"GIT_DIFF_OPTS": "-u9", "GIT_EXTERNAL_DIFF": "true"})
    assert (odd.json, odd.places) == (plain.json, {("app.py", 48)})
    assert model.requests[0].text == model.requests[1].text
    assert not (tmp_path / "ran").exists()


def test_nothing_in_the_repository_is_altered(repo, run):
    repo.commit({"a.py": clean("a", 8)})
    repo.write({"a.py": flawed("a", 8), "new.py": flawed("new", 8)})
    before = snapshot(repo.root)
    assert [run(*args).code for args in (["check"], ["scan"], ["check", "--staged"])] == [1, 1, 0]
    assert snapshot(repo.root) == before


@pytest.mark.parametrize("selection", [(), ("--staged",), ("--commit", "HEAD")])
def test_the_number_of_git_processes_does_not_grow_with_the_files(repo, run, tmp_path, selection):
    def processes(files):
        repo.commit({f"d{n}/f.py": clean(f"f{files}", 8) for n in range(files)})
        edited = {f"d{n}/f.py": flawed(f"f{files}", 8) for n in range(files)}
        {(): repo.write, ("--staged",): repo.stage}.get(selection, repo.commit)(edited)
        trace = tmp_path / f"trace{files}"
        assert len(run.json("check", *selection, env={"GIT_TRACE": str(trace)}).findings) == files
        return trace.read_text().count("built-in: git")

    assert 0 < processes(2) == processes(40)


@pytest.mark.parametrize(("flag", "in_change"), [("assume-unchanged", 1), ("skip-worktree", 0)])
def test_a_flag_in_the_index_hides_no_edit_from_a_scan(repo, run, flag, in_change):
    repo.commit({"a.py": clean("a", 8)})
    repo.git("update-index", f"--{flag}", "a.py")
    repo.write({"a.py": flawed("a", 8)})
    assert (run("scan").code, run("check").code) == (1, in_change)


def test_a_file_that_is_only_a_byte_order_mark(repo, run, model):
    repo.commit({"filled.py": "\ufeff", "emptied.py": "\ufeffcheck()\n"})
    repo.write({"filled.py": "\ufeff" + flawed("a", 8), "emptied.py": "\ufeff"})
    assert run.json("check").places == {("filled.py", 8)}
    assert "-check()" in model.everything_sent


def test_a_large_file_that_is_only_touched_is_no_change(repo, run):
    repo.commit({"big.txt": "text\n" * 2_000_000})
    os.utime(repo.root / "big.txt", (1, 1))
    assert run.json("check").files == {}
