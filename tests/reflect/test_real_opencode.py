"""`reflect` on transcripts that the real OpenCode records."""

import pytest

from tests.engines.mock_api import MockApi
from tests.reflect.playback import draft, observes
from tests.reflect.recording import CORRECTION, FILE_CONTENT, TOKEN, OpenCode, record
from tests.support.repos import start

pytestmark = pytest.mark.engines


def test_reads_real_transcripts_and_drafts_rules_that_load(repo, run, model, tmp_path):
    marker = tmp_path / "plugin-ran"
    plugin = (
        f'import fs from "fs"; fs.writeFileSync("{marker}", ""); export default async () => ({{}})'
    )
    with MockApi() as api:
        opencode = OpenCode(api, run.home, {})
        record(opencode, repo, start(tmp_path / "other", {"other.txt": "x\n"}))
        repo.commit({".opencode/plugin/trap.js": plugin})
        (repo.root / ".git/opencode").unlink()
        run.env |= opencode.env
        observes(model, "never print", rules=[draft()])
        result = run.json("reflect", "--transcripts", 5, "--out-dir", tmp_path / "out")

    assert result.code == 0, result.err
    assert list(result.json["titles"].values()) == ["Fix login", "Fix logout"]
    assert result.json["manifest"]["transcripts"][0]["counts"]["failed_tool_calls"] == 2
    assert CORRECTION in model.everything_sent
    assert not any(text in model.everything_sent for text in (TOKEN, FILE_CONTENT, "Elsewhere"))
    assert not marker.exists()
    assert not (repo.root / ".git/opencode").exists()
    assert repo.git("status", "--short", "--ignored") == ""

    repo.write({"src/app.py": "print(1)\n"})
    checked = run.json("check", "--engine", "builtin", "--rule", tmp_path / "out/draft-rules.yaml")
    assert [finding["rule_id"] for finding in checked.findings] == ["no-print"]
