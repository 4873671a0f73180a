"""Values that stand where a credential would, but give nobody access."""

import re
from base64 import b64decode

from reviewlint.core.secrets.shapes import AZURE_EMULATOR

_PLACEHOLDER = (
    r"(?i)example|sample|dummy|placeholder|(?:change|replace).?(?:me|this|it)|redacted|your[_ -]"
    r"|x{5}|\.{3}|\]\*|^(?:password|secret|postgres|mysql|root|admin|guest|test|testing|todo)$"
    f"|{AZURE_EMULATOR}"
)
# SOPS, Jasypt, ejson, dotenvx, Spring Cloud, Ansible, Sealed Secrets, AWS KMS, and password hashes.
_CIPHERTEXT = (
    r"E[NJ]C?[\[(]|encrypted:|\{(?:cipher|bcrypt|SSHA)\}|\$ANSIBLE_VAULT|A[gQ][\w+/]{170}|AQICAH"
    r"|\$(?:2[abxy]|argon2\w+|[56])\$"
)
# A secret store's address, a YAML tag that looks one up, or a file.
_REFERENCE = (
    r"[\w+-]+://|(?i:vault|urn|arn|ssm|kms|env|file|keyring|secretref|secretsmanager):"
    r"|@Microsoft\.KeyVault|!(?:vault|secret|env_var|ENV|include|Ref|Sub|GetAtt|ImportValue)$"
    r"|(?:secrets?|kv|projects)/[\w.-]+[/#]|[A-Z]:\\"
    r"|[\w./-]+\.(?:json|ya?ml|pem|key|crt|pub|p8|p12|pfx|jks|txt|enc|gpg|age)$"
)
_PUBLIC_KEY = r"pk_(?:live|test)_|pk\.eyJ|phc_|ssh-(?:rsa|ed25519) |age1"
# Frameworks put variables with these prefixes into the code that every visitor downloads.
_PUBLIC_NAME = (
    r"(?:(?<![A-Za-z])(?<!NON_)(?:PUBLIC|PUBLISHABLE|ANON)|(?<!\w)(?:VITE|(?:REACT|VUE)_APP|GATSBY))"
    r"_(?!\w*(?:SECRET|PASS|PRIVATE))\w*+\W{0,6}$"
)


def is_stand_in(value: str) -> bool:
    """A placeholder, ciphertext, a reference or a public key: masked, but never reported."""
    return bool(
        re.search(_PLACEHOLDER, value)
        or re.match(f"{_CIPHERTEXT}|{_REFERENCE}|{_PUBLIC_KEY}", value)
        or re.search(_PLACEHOLDER, decoded(value).strip())
    )


def ends_in_public_name(text: str) -> bool:
    return bool(re.search(_PUBLIC_NAME, text[-80:]))


def decoded(value: str) -> str:
    """The text that `value` is the base64 of, or nothing."""
    if not re.fullmatch(r"[\w+/-]{6,}+={0,2}", value):
        return ""
    try:
        return b64decode(f"{value}==", altchars="-_").decode()
    except ValueError:
        return ""
