"""Run the steps of action.yml as a runner would, with stand-ins for the actions that it uses."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from ruamel.yaml import YAML

from tests.github.hub import TOKEN
from tests.support.command import CHECKOUT
from tests.support.repos import Repo

ACTION = YAML(typ="safe").load(CHECKOUT / "action.yml")


@dataclass
class Run:
    checkout: Repo
    code: int = 0
    log: str = ""
    summary: str = ""
    outputs: dict = field(default_factory=dict)
    uploads: list = field(default_factory=list)
    # The exit code of each `run` step.
    steps: dict = field(default_factory=dict)

    @property
    def report(self):
        assert self.outputs["json-file"], self.log
        return json.loads(Path(self.outputs["json-file"]).read_text())

    @property
    def places(self):
        return {(finding["path"], finding["start_line"]) for finding in self.report["findings"]}

    @property
    def paths(self):
        return [file["path"] for file in self.report["files"]]

    def annotations(self, level):
        return re.findall(rf"(?m)^::{level} (.*)$", self.log)


class Runner:
    """Each run has a fresh checkout and temporary directory. Only the cache lasts."""

    def __init__(self, scratch, hub, env):
        self._hub = hub
        self._env = env
        self._work = scratch / "work"
        self._temp = self._work / "_temp"
        self._cache_store = scratch / "caches"
        self._caches = []
        self._run_id = 0
        # The install step needs a package index, so most tests use this environment instead.
        self.installs = False
        self.persists_credentials = False
        self.depth = ["--depth=1"]

    def __call__(self, event, env=None, **inputs):
        given = {name.replace("_", "-"): value for name, value in inputs.items()}
        assert given.keys() <= ACTION["inputs"].keys()
        shutil.rmtree(self._work, ignore_errors=True)
        self._temp.mkdir(parents=True)
        self._run_id += 1
        run = Run(self._check_out(event))
        context = {
            "github.token": TOKEN,
            "github.run_id": str(self._run_id),
            "github.run_attempt": "1",
            "runner.temp": str(self._temp),
        }
        for name, declared in ACTION["inputs"].items():
            default = _expanded(declared.get("default", ""), context)
            context[f"inputs.{name}"] = given.get(name, default)
        env = self._environment(event) | (env or {})
        for step in ACTION["runs"]["steps"]:
            condition = step.get("if", "")
            if (not run.code or "always()" in condition) and _holds(condition, context):
                outputs = self._step(step, context, env, run)
                context |= {f"steps.{step.get('id')}.outputs.{k}": v for k, v in outputs.items()}
        run.outputs = {k: _expanded(v["value"], context) for k, v in ACTION["outputs"].items()}
        return run

    @property
    def latest_cache(self):
        return self._cache_store / self._caches[-1][0]

    def _check_out(self, event):
        checkout = Repo.init(self._work / "shop")
        header = (
            f"http.{self._hub.url}/.extraheader",
            f"AUTHORIZATION: {self._hub.git_authorization}",
        )
        checkout.git("remote", "add", "origin", self._hub.clone_url)
        fetch = ("fetch", "--quiet", "--no-tags", *self.depth, "origin", event.sha)
        checkout.git("-c", "=".join(header), *fetch)
        checkout.git("checkout", "--quiet", "--detach", event.sha)
        if self.persists_credentials:
            checkout.git("config", *header)
        return checkout

    def _environment(self, event):
        (self._temp / "event.json").write_text(json.dumps(event.payload))
        return {
            **self._env,
            **self._hub.env,
            "CI": "true",
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTION_PATH": str(CHECKOUT),
            "GITHUB_ACTOR": event.actor,
            "GITHUB_EVENT_NAME": event.name,
            "GITHUB_EVENT_PATH": str(self._temp / "event.json"),
            "GITHUB_JOB": "review",
            "GITHUB_OUTPUT": str(self._temp / "output"),
            "GITHUB_REF": event.ref,
            "GITHUB_SHA": event.sha,
            "GITHUB_STEP_SUMMARY": str(self._temp / "summary"),
            "GITHUB_WORKFLOW": "reviewlint",
            "GITHUB_WORKSPACE": str(self._work / "shop"),
            "RUNNER_TEMP": str(self._temp),
        }

    def _step(self, step, context, env, run):
        given = {name: _expanded(value, context) for name, value in step.get("with", {}).items()}
        match step.get("uses", "").partition("@")[0]:
            case "":
                if step["id"] == "install" and not self.installs:
                    return {"python": sys.executable}
                return self._shell(step, context, env, run)
            case "actions/setup-python":
                return {"python-path": sys.executable}
            case "actions/cache/restore":
                self._restore(given["path"], given["restore-keys"])
            case "actions/cache/save":
                shutil.copytree(given["path"], self._cache_store / given["key"])
                self._caches.append((given["key"], given["path"]))
            case "github/codeql-action/upload-sarif":
                assert Path(given["checkout_path"]) == run.checkout.root
                run.uploads.append(json.loads(Path(given["sarif_file"]).read_text()))
            case other:
                raise AssertionError(f"no stand-in for {other}")
        return {}

    def _restore(self, path, prefix):
        for key, saved_from in reversed(self._caches):
            if key.startswith(prefix) and saved_from == path:
                shutil.copytree(self._cache_store / key, path)
                return

    def _shell(self, step, context, env, run):
        assert step["shell"] == "bash"
        assert "${{" not in step["run"]
        output, summary = Path(env["GITHUB_OUTPUT"]), Path(env["GITHUB_STEP_SUMMARY"])
        output.write_text("")
        summary.write_text("")
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            cwd=run.checkout.root / _expanded(step.get("working-directory", "."), context),
            env=env | {name: _expanded(value, context) for name, value in step["env"].items()},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        assert "Traceback" not in done.stdout, done.stdout
        assert summary.stat().st_size <= 2**20, "GitHub would drop this summary"
        run.steps[step["id"]] = done.returncode
        run.log += done.stdout
        run.summary += summary.read_text()
        run.code = run.code or (0 if step.get("continue-on-error") else done.returncode)
        return dict(line.split("=", 1) for line in output.read_text().splitlines())


def _expanded(text, context):
    def value(expression):
        return next(filter(None, (_term(t, context) for t in expression[1].split(" || "))), "")

    return re.sub(r"\$\{\{ (.*?) \}\}", value, str(text))


def _term(term, context):
    return term.strip("'") if term.startswith("'") else context.get(term, "")


def _holds(condition, context):
    tests = (test.split() for test in condition.split(" && ") if test not in ("", "always()"))
    return all((_term(a, context) == _term(b, context)) == (op == "==") for a, op, b in tests)
