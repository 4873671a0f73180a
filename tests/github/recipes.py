"""The YAML recipes in the docs."""

import re

from ruamel.yaml import YAML

from tests.support.command import CHECKOUT


def recipes(page):
    return re.findall(r"(?s)```yaml\n(.*?)```", (CHECKOUT / "docs" / page).read_text())


def parsed(text):
    return YAML(typ="safe").load(text)
