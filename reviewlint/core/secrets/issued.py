"""Tokens that a known service issues."""

import re
from collections.abc import Iterator
from itertools import compress

from reviewlint.core.secrets.harmless import ends_in_public_name
from reviewlint.core.secrets.shapes import AZURE_EMULATOR, Secret, SecretKind, line_before

_B64 = "[A-Za-z0-9_-]"
# Label, literal prefix, and the rest.
_TOKENS = (
    *(("GitHub token", f"gh{letter}_", r"[A-Za-z0-9]{30,}") for letter in "pousr"),
    ("GitHub token", "github_pat_", r"[A-Za-z0-9]{20}\w{10,}"),
    ("GitLab token", "glpat-", rf"{_B64}{{20,}}(?:\.\w\w\.\w{{9}})?"),
    ("AWS access key", "AKIA", r"[A-Z0-9]{16}\b"),
    ("AWS access key", "ASIA", r"(?=[A-Z]{0,15}\d)[A-Z0-9]{16}\b"),
    ("model API key", "sk-", rf"(?:ant|proj|svcacct|admin|or)-{_B64}{{24,}}|[A-Za-z0-9]{{32,}}"),
    ("Groq key", "gsk_", r"[A-Za-z0-9]{48,}"),
    ("Stripe key", "sk_live_", r"[A-Za-z0-9]{16,}"),
    ("Stripe key", "rk_live_", r"[A-Za-z0-9]{16,}"),
    ("Stripe webhook secret", "whsec_", r"[A-Za-z0-9+/]{24,}=*"),
    ("Slack token", "xox", r"[abeprs]-\d[A-Za-z0-9-]{16,}"),
    ("Slack webhook", "hooks.slack.com/services/", r"T\w+/B\w+/[A-Za-z0-9]{20,}"),
    ("Google API key", "AIza", rf"{_B64}{{35,}}"),
    ("Google OAuth secret", "GOCSPX-", rf"{_B64}{{24,}}"),
    ("npm token", "npm_", r"[A-Za-z0-9]{36,}"),
    ("PyPI token", "pypi-Ag", rf"{_B64}{{48,}}"),
    ("Hugging Face token", "hf_", r"[A-Za-z0-9]{34,}"),
    ("SendGrid key", "SG.", rf"{_B64}{{22}}\.{_B64}{{43,}}"),
    ("DigitalOcean token", "dop_v1_", r"[a-f0-9]{64,}"),
    ("Shopify token", "shpat_", r"[a-f0-9]{32,}"),
    ("Vault token", "hvs.", rf"{_B64}{{60,}}"),
    ("age key", "AGE-SECRET-KEY-1", r"[A-Z0-9]{58,}"),
    ("Azure storage key", "AccountKey=", r"([A-Za-z0-9+/]{86}==)"),
)
# Often public or expired, so not worth a finding.
_MASKED_TOKENS = (
    ("", "eyJ", rf"(?<!{_B64}eyJ){_B64}{{8,}}+\.eyJ{_B64}{{8,}}+\.{_B64}{{8,}}"),
    ("", "Bearer ", r"((?=[\w.~+/-]{0,60}\d)[\w.~+/-]{16,}=*)"),
    ("", "Basic ", r"((?=[A-Za-z+/]{0,60}(?:[\d=]|[a-z][A-Z]{2}))[A-Za-z0-9+/]{12,}=*)"),
    ("", "curl ", r"(?:\S{1,200}+ ){0,8}?(?:-u|--user) [\"']?[\w.@-]++:([^\s\"'$<\[]{4,})"),
    ("", "sk_test_", r"[A-Za-z0-9]{16,}"),
)
_ALL_TOKENS = _TOKENS + _MASKED_TOKENS
TOKEN_STARTS = tuple(prefix.lower() for _, prefix, _ in _ALL_TOKENS)
_MADE_UP_TOKEN = rf"(?i)example|x{{8}}|0{{8}}|your[_-]|placeholder|redacted|{AZURE_EMULATOR}"


def tokens(text: str, present: set[str]) -> Iterator[Secret]:
    for label, prefix, rest in compress(_ALL_TOKENS, map(present.__contains__, TOKEN_STARTS)):
        for match in re.finditer(f"{re.escape(prefix)}(?:{rest})", text):
            before = text[max(0, match.start() - 3) : match.start()]
            # Inside a longer word it is chance, as in "task-…" or in base64; after `\n` it is not.
            if before[-1:].isalnum() and not re.search(r"(?:\\\w|%\w\w)$", before):
                continue
            if re.fullmatch(r"sk(?:-[a-z]{1,14}+)++", match[0]):
                continue  # the name of a style or a file
            real = label and not re.search(_MADE_UP_TOKEN, match[0])
            # Of all these, only Google's are also issued for use in a browser.
            if prefix == "AIza" and ends_in_public_name(line_before(text, match.start())):
                real = False
            kind: SecretKind = "token" if real else "possible"
            yield Secret(*match.span(match.lastindex or 0), kind, label or "token")
