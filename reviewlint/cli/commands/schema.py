"""`reviewlint schema`."""

from typing import Any

import click
import msgspec

from reviewlint.cli.commands import check
from reviewlint.cli.exit_codes import PASSED
from reviewlint.cli.options import choice
from reviewlint.cli.terminal import emit
from reviewlint.config.settings import Settings
from reviewlint.core.report import Report
from reviewlint.report.json_format import as_json
from reviewlint.ruleset.records import RuleFile

_RECORDS = {"config": Settings, "rules": RuleFile, "report": Report}


@click.command("schema")
@click.argument("kind", type=choice(*_RECORDS))
def command(kind: str) -> int:
    """Print the JSON Schema of config files, rule files or reports."""
    emit(as_json(schema_of(kind)))
    return PASSED


def schema_of(kind: str) -> dict[str, Any]:
    record = _RECORDS[kind]
    definitions = msgspec.json.schema(record)["$defs"]
    for definition in definitions.values() if kind != "report" else ():
        properties = definition["properties"]
        for name, field in properties.items():
            if field.get("items") == {"type": "string"}:
                field["type"] = ["array", "string"]
            elif name == "rules":
                field["type"] = ["array", "null"]
    root = definitions.pop(record.__name__)
    for option in check.command.params if kind == "config" else ():
        if isinstance(option, click.Option) and option.name in root["properties"]:
            root["properties"][option.name]["description"] = option.help
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, **root, "title": f"reviewlint {kind}", "$defs": definitions}
