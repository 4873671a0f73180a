"""Put rules/ into the wheel, with each YAML file as JSON, which loads a hundred times faster."""

import json
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from ruamel.yaml import YAML


class BuiltinRulesHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        if version == "editable":
            return  # a checkout reads rules/ itself, so that an edit shows at once
        rules = Path(self.root, "rules")
        packaged = Path("reviewlint", "_builtin_rules")
        include = build_data["force_include"]
        for path in rules.glob("profiles/*.md"):
            include[str(path)] = str(packaged / path.relative_to(rules))
        for path in rules.glob("patterns/*.yaml"):
            compiled = Path(self._scratch.name, f"{path.stem}.json")
            compiled.write_text(json.dumps(YAML(typ="safe", pure=True).load(path)))
            include[str(compiled)] = str(packaged / "patterns" / compiled.name)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
