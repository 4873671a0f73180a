"""Reports made by hand, to be rendered by the installed command."""

import json

HEAD = "c0ffee" + "0" * 34


def entry(**fields):
    return {
        "rule_id": "review/bug",
        "path": "app.py",
        "start_line": 3,
        "end_line": 3,
        "placement": "line",
        "severity": "high",
        "category": "bug",
        "content": "This divides by zero.",
        "existing_code": "    return a / b",
        "fingerprint": "f1",
        "source": "model",
        **fields,
    }


def place(path, line, code, note="", **fields):
    lines = {"start_line": line, "end_line": line + code.count("\n")}
    return {"path": path, **lines, "code": code, "note": note, **fields}


def proven(**fields):
    evidence = [
        place("cart.py", 40, "a\nb\nc\nd\ne", "passes 0"),
        place("app.py", 2, "assert b", "the old guard", removed=True),
    ]
    return entry(**{"title": "An empty cart crashes", "evidence": evidence, **fields})


def unplaced(path, **fields):
    nowhere = {"start_line": 0, "end_line": 0, "existing_code": None}
    return entry(path=path, placement="file" if path else "general", **nowhere, **fields)


def failed(path):
    return {"path": path, "status": "failed", "reason": "the engine timed out"}


def rendered(run, name, *findings, files=(), **fields):
    report = {
        "schema_version": 1,
        "status": "incomplete" if any(f["status"] == "failed" for f in files) else "complete",
        "manifest": {"engine": "openai", "model": "m", "head": HEAD},
        "rules": [],
        "files": [{"path": "app.py", "status": "reviewed", "first_changed_line": 2}, *files],
        "findings": findings,
        "dismissed": [],
        "usage": {},
        **fields,
    }
    (run.temp / "report.json").write_text(json.dumps(report))
    result = run("merge", "report.json", "--format", name, cwd=run.temp)
    assert result.code != 2, result.err
    return result.out
