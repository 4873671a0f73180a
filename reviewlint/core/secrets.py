"""Find credentials in text, and mask them without moving a line. Best effort, by shape.

Every byte of a scan passes through here. So each search starts with a literal, is compiled only
once that literal is seen, and either has a bound or resumes after the text that it has read.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

MASK = "[MASKED]"
# In the header of every private key.
KEY_MARK = "PRIVATE KEY"

# `possible` is masked but never reported: hiding a harmless value costs less than a false alarm.
SecretKind = Literal["private-key", "token", "url-password", "assignment", "possible"]


class Secret(NamedTuple):
    start: int
    end: int
    kind: SecretKind
    label: str


def find_secrets(text: str, *, secret_file: bool = False) -> list[Secret]:
    """Secrets in order of position. In a secret file, any value of a secret name counts."""
    found = [*_private_keys(text), *_tokens(text), *_url_passwords(text, secret_file)]
    found += _assignments(text, secret_file)
    if secret_file:
        logins = re.finditer(_LOGIN_LINE, text)
        found += [Secret(*login.span(1), "assignment", "credential") for login in logins]
    kept: list[Secret] = []
    for secret in sorted(found):
        if kept and secret.start < kept[-1].end:
            last = kept.pop()
            surer = min(last, secret, key=lambda one: _SUREST_FIRST.index(one.kind))
            kept.append(surer._replace(start=last.start, end=max(last.end, secret.end)))
        else:
            kept.append(secret)
    return kept


def mask(text: str) -> str:
    return _replace(text, find_secrets(text))


def mask_private_keys(text: str) -> str:
    """Mask the one kind of secret that spans lines, which an excerpt alone would not reveal."""
    return _replace(text, list(_private_keys(text)))


def mask_values(text: str) -> str:
    """For a secret file, in which any value may be one: keep only the names."""
    name = r"(?:export )?[ \t\"]*+[\w.-]{1,60}+\"? ?[=:] ?(?=[^=\r\n])"
    return re.sub(rf"(?m)^({name})?.*[^\r\n]", rf"\1{MASK}", text)


def _replace(text: str, secrets: list[Secret]) -> str:
    parts, position = [], 0
    for secret in secrets:
        parts += [text[position : secret.start], MASK]
        position = secret.end
    return "".join([*parts, text[position:]])


_SUREST_FIRST = ("private-key", "token", "url-password", "assignment", "possible")
# What a diff puts in front of a line: `12+`, `12 `, `+` or `-`.
_GUTTER = r"(?: {0,6}\d{1,7}[+ ]|[+-])"
# A line of .netrc or .pgpass.
_LOGIN_LINE = (
    r"(?m)^(?:[ \t]*+(?:(?:machine|login) \S++ ++){0,2}password ++(?![=:$])"
    r"|[\w.*-]++:(?:\d++|\*):[\w*-]++:[\w*-]++:)(\S++)"
)


# Private keys

_KEY_HEADER = r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# What lies between lines of base64, which source code may wrap in quotes, comments or escapes.
_KEY_GAP = (
    r"(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,200}+|\\++[nr]|&#\w{1,4};|[bru]['\"]"
    r"|\w{0,20}\.[aA]ppend\w{0,4}\(|[+/]{1,3}+(?![\w+/])|(?!-----[BE]|\.\.\.)[^\w+/=\[]"
)
_BASE64_RUN = r"(?:[A-Za-z0-9+/=]++|\\/)++"


def _private_keys(text: str) -> Iterator[Secret]:
    for header in re.finditer(_KEY_HEADER, text) if KEY_MARK in text else ():
        lines = list(_key_lines(text, header))
        abridged = lines and text.startswith(("...", "\n..."), lines[0][1])
        for index, span in enumerate(lines):
            yield Secret(*span, "possible" if index or abridged else "private-key", "private key")


def _key_lines(text: str, header: re.Match[str]) -> Iterator[tuple[int, int]]:
    # A gutter looks like base64 too, so only expect one if the header has one.
    gutter = rf"\n{_GUTTER}|" if re.match(_GUTTER, _line_before(text, header.start())) else ""
    step = re.compile(rf"(?:{gutter}{_KEY_GAP}){{0,200}}+(?:(-----END)|({_BASE64_RUN}))")
    short: list[tuple[int, int]] = []
    position = header.end()
    while (line := step.match(text, position)) and line[2] and len(short) < 3:
        if len(line[2]) >= 40 or line[2].startswith("MII") or _looks_random(line[2]):
            yield from short
            yield line.span(2)
            short = []
        elif position == header.end():
            return  # code that only mentions the header
        else:
            short.append(line.span(2))
        position = line.end()
    # The last line and a checksum are as short as words of code; the footer tells them apart.
    if line and line[1]:
        yield from short


def _line_before(text: str, position: int) -> str:
    return text[max(0, position - 120) : position].rpartition("\n")[2]


# Tokens that a known service issues, and passwords in URLs

_B64 = "[A-Za-z0-9_-]"
# Label, literal prefix, and the rest.
_TOKENS = (
    ("GitHub token", "gh", r"[pousr]_[A-Za-z0-9]{30,}"),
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
_AZURE_EMULATOR = "Eby8vdM02xNO"  # how its published key starts
_MADE_UP_TOKEN = rf"(?i)example|x{{8}}|0{{8}}|your[_-]|placeholder|redacted|{_AZURE_EMULATOR}"
_URL_PASSWORD = r"://[^\s/:'\"]{0,100}+:([^\s/'\"]{3,200})@([\w.-]*)"


def _tokens(text: str) -> Iterator[Secret]:
    for label, prefix, rest in _TOKENS + _MASKED_TOKENS:
        for match in re.finditer(f"{re.escape(prefix)}(?:{rest})", text) if prefix in text else ():
            before = text[max(0, match.start() - 3) : match.start()]
            # Inside a longer word it is chance, as in "task-…" or in base64; after `\n` it is not.
            if before[-1:].isalnum() and not re.search(r"(?:\\\w|%\w\w)$", before):
                continue
            if re.fullmatch(r"sk(?:-[a-z]{1,14}+)++", match[0]):
                continue  # the name of a style or a file
            real = label and not re.search(_MADE_UP_TOKEN, match[0])
            kind: SecretKind = "token" if real else "possible"
            yield Secret(*match.span(match.lastindex or 0), kind, label or "token")


def _url_passwords(text: str, secret_file: bool) -> Iterator[Secret]:
    for match in re.finditer(_URL_PASSWORD, text) if "://" in text else ():
        password, host = match.groups()
        if _is_template(password) or re.fullmatch(r"pass(?:word)?|pwd", password):
            continue
        local = re.search(r"^localhost$|^127\.|example|\.(?:test|invalid)$", host)
        real = _looks_random(password, 10) or (secret_file and not local)
        reported = real and not re.search(_STAND_IN, password)
        yield Secret(*match.span(1), "url-password" if reported else "possible", "URL password")


# Values given to a name that suggests a secret. Names are searched for in lower case.

_NAME_WORDS = ("pass", "pwd", "secret", "token", "key", "credential", "auth")
_NAME = r"(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|credentials?|auth)"
_NAME_SUFFIX = r"(?:[_.-]?(?:base|b64|base64|data|value|prod|production|staging|dev|test|\d\d?))?"
_OPERATOR = (
    # In XML, the value is the element's text or its next attribute; in YAML it may be a line down.
    r"(?:(?P<element>>(?:<!\[cdata\[)?)|(?P<attribute>[\"'] {1,9}value=)"
    rf"|(?P<below>(?:[\"']?\r?\n{_GUTTER}? {{1,40}}value:|: [|>]-?\r?\n{_GUTTER}?) {{1,40}}+)"
    rf"|(?: =\r?\n{_GUTTER}?[ \t]{{1,40}}+(?=[\"']))"
    r"|(?:\\?[\"'])?(?:\[\d{0,4}\]|\])?(?:(?:: ?&?| )str(?:ing)?\??(?= ?=))?"
    r"(?P<sign>[ \t]{0,40}+(?::=|=>|\?=|=(?![=~])|:(?![:/]))[ \t]{0,40}+)"
    r"|(?P<argument>(?:[\"'], ?|\()(?=[\"']))|(?P<space> {1,40}+))"
)
# Without a sign, only a directive or an option gives a value; anything else is prose.
_SPACED_NAME = r"(?:#define |ENV |(?<![\w-])--)[\w-]*$"
_VALUE = (
    r"[bruL@]?(?P<quote>\"\"\"|'''|\\\"|[\"'`])(?P<quoted>(?:(?!(?P=quote))\\?+.)*+)(?P=quote)"
    r"|(?P<bare>(?:[^\s\"'`\\;&<]++|[;&](?!(?:amp;)?[\w ]{1,30}=|\s|[\"']|$)|<(?!/))++)"
)
_KEY_QUALIFIER = (
    r"(?:api|access|secret|private|signing|encryption|master|license|auth|app|account)[_.-]?$"
)
_PUBLIC_QUALIFIER = r"(?:pub|public|publickey|publishable|cache|site|primary|foreign)[_.-]?$"
_VARIABLE = (
    r"^\$[A-Za-z_]+\d?(?:$|[/\[].*|->.*)|^\$\d$|^%\w+%?$|^@\w+@$|^<.*>$|^(?:\$[({]|\{\{|<%).*"
    r"|[$#%]\{[^}]*\}|\{\{.*\}\}|[$%]\([^)]*\)|<%.*%>|\{[\w.\[\]()!:'\"]*\}"
)
# A keyword, a type, a version, or the path or URL where the secret is kept.
_NOT_A_SECRET = (
    r"(?i:none|null|true|false|undefined|required|optional|(?:u?int|bytes)\d+)$"
    r"|[\^~<>=v]*\d+\.\d+\.\d|[~.]{0,2}/[a-z_.-]+(?:/|$)|\w+://"
)
# Masked like any value, but plainly not a working credential.
_STAND_IN = (
    r"(?i)example|sample|dummy|placeholder|(?:change|replace).?(?:me|this|it)|redacted|your[_ -]"
    r"|x{5}|\.{3}|\]\*|^(?:E[NJ]C?[\[(]|encrypted:|op://|vault:|urn:|arn:)"
    r"|^(?:password|secret|postgres|mysql|root|admin|guest|test|testing|todo)$"
    f"|{_AZURE_EMULATOR}"
)
_LINE_OF_NAME = rf"{_GUTTER}?[ \t]*+(?:- |export )?[\w.-]*+"
_MENTIONS_SECRET = r"(?i)pass|pwd|secret|token|key|credential|auth"
_Strength = Literal["password", "token", "weak"]


def _assignments(text: str, secret_file: bool) -> Iterator[Secret]:
    # Lowered as ASCII, so that offsets hold.
    lowered = text.lower() if text.isascii() else text.encode("ascii", "replace").decode().lower()
    for word in _NAME_WORDS:
        position = 0
        while (start := lowered.find(word, position)) >= 0:
            if not (name := _name_pattern().match(lowered, start)):
                position = start + len(word)
                continue
            position = name.end()
            if name["space"] and not _is_spaced_name(text, name):
                continue
            if value := re.compile(_VALUE).match(text, position):
                position = max(position, value.end("bare"))
                if secret := _assigned_secret(word, name, value, secret_file):
                    yield secret


@cache
def _name_pattern() -> re.Pattern[str]:
    return re.compile(rf"(?P<name>{_NAME}{_NAME_SUFFIX}){_OPERATOR}")


def _is_spaced_name(text: str, name: re.Match[str]) -> bool:
    before = text[max(0, name.start() - 40) : name.start()]
    possible = "--" in before or "#define" in before or "ENV" in before
    return possible and bool(re.search(_SPACED_NAME, before))


def _assigned_secret(
    word: str, name: re.Match[str], match: re.Match[str], secret_file: bool
) -> Secret | None:
    text, bare = match.string, bool(match["bare"])
    start, end = match.span("bare" if bare else "quoted")
    if end - start < 4 or (bare and name["sign"] == ":"):
        return None
    before = _line_before(text, name.start())
    written = text[name.start() : name.end("name")]
    strength = _strength(word, written, before, secret_file)
    if strength is None or (strength == "weak" and name["argument"]):
        return None

    literal = not bare or _is_setting(name, written, before, text)
    if name["element"]:
        literal, end = True, _element_end(text, start, before) or start
    elif not literal:
        end = start + len(text[start:end].rstrip(",.:)]}>"))
    value = text[start : min(end, start + 200)]
    if len(value) < 4 or re.match(_NOT_A_SECRET, value) or _is_template(value):
        return None
    if text[match.start()] == "r" and not bare and re.search(r"[|\[\\]", value):
        return None  # a regular expression

    if _looks_random(value) and (literal or not _is_code(value)):
        reported = strength != "weak" and not name["argument"]
    elif strength == "weak" or _is_label(value, before + written):
        return None
    elif secret_file:
        reported = strength == "password" or not value.isdigit()
    elif (
        _literal_is_secret(value, name, strength)
        if literal
        else _bare_is_secret(value, name, strength, after=text[end : end + 2])
    ):
        reported = False
    else:
        return None
    if bare and strength == "password" and re.fullmatch(_LINE_OF_NAME, before):
        end = _phrase_end(text, end)
    reported = reported and not re.search(_STAND_IN, value)
    return Secret(start, end, "assignment" if reported else "possible", "credential")


def _strength(word: str, name: str, before: str, secret_file: bool) -> _Strength | None:
    """How surely the name means a secret. Under a weak one, only a random value is masked."""
    before = before[-20:].lower()
    if word in ("key", "token") and re.search(_PUBLIC_QUALIFIER, before):
        return None
    if word == "key":
        qualified = re.search(_KEY_QUALIFIER, before) or (secret_file and before.endswith("_"))
        return "token" if qualified else "weak"
    if word == "auth":
        return "token" if secret_file and before.endswith(("_", '"')) else "weak"
    if word == "pass" and not name.lower().startswith(("passw", "passphrase")):
        if re.search(r"(?:db|sql|smtp|mail|admin|user)[_.-]?$", before):
            return "password"
        if before[-1:].isalpha():
            return None  # "bypass", "firstPass"
        return "password" if name.isupper() else "token"
    return "password" if word in ("pass", "pwd", "secret") else "token"


def _is_setting(name: re.Match[str], written: str, before: str, text: str) -> bool:
    """Whether an unquoted value is text, as in a shell, an ini file or a connection string."""
    sign = name["sign"] or ""
    if sign == "=" and written.isupper() and not re.search(r"[(,]", before):
        return True
    if sign == "=" and re.search(r"[;&][\w ]{0,20}$|(?<![\w-])-[-D][\w.-]*$", before):
        return True
    if sign.strip() != "=" or not re.fullmatch(_LINE_OF_NAME, before):
        return bool(name["below"])
    above = text[max(0, name.start() - 400) : name.start()]
    return "]" in above and bool(re.search(rf"(?m)^{_GUTTER}?\[[a-z][\w .:-]*\]\r?$", above))


def _element_end(text: str, start: int, before: str) -> int | None:
    if not re.search(r"<[\w:.-]*$", before):
        return None
    content = re.compile(r"[^<\n]+?(?=</|\]\]>)").match(text, start)
    return content.end() if content else None


def _phrase_end(text: str, end: int) -> int:
    """An unquoted password may go on in further words, to the end of its line."""
    words = re.compile(r"(?m)(?: [\w!@$%*+-]{1,40}+){1,12}+(?=\r?$)").match(text, end)
    return words.end() if words else end


def _is_template(value: str) -> bool:
    """Made of variables, which a reviewer needs to see, or of what masking has left."""
    rest = re.sub(_VARIABLE, "", value)
    if MASK in value or not re.search(r"\w", rest):
        return True
    return rest != value and not _looks_random(rest, 10)


def _is_label(value: str, name: str) -> bool:
    """The name of a field or a setting, or a message about one, rather than its value."""
    letters, in_name = (re.sub(r"[\W_]", "", part.lower()) for part in (value, name))
    worded = re.fullmatch(r"[A-Za-z_-]*[ .:/][A-Za-z_ .,:/!?'-]*", value)
    return bool(re.search(_MENTIONS_SECRET, value) and (worded or letters in in_name))


def _literal_is_secret(value: str, name: re.Match[str], strength: _Strength) -> bool:
    # Between two string literals, what looks like a third is code.
    if len(value) < 6 or re.search(r"^[\s,)+]|[\s,(+]$", value):
        return False
    has_digit = bool(re.search(r"\d", value))
    if name["argument"]:  # as likely the next item in a list of fields
        return has_digit and strength == "password" and not re.search(r"(?i)pass|\s", value)
    if not (has_digit or value.isascii()):
        return False  # a translation
    if " " in value:
        return strength == "password" and bool(re.search(r"^[a-z]+( [a-z]+){2,}$|\w\d", value))
    unlike_a_name = has_digit or re.search(r"secret|[a-z]{16}|[A-Z]{16}", value)
    return strength == "password" or (len(value) >= 8 and bool(unlike_a_name))


def _bare_is_secret(value: str, name: re.Match[str], strength: _Strength, after: str) -> bool:
    """Unquoted, the value may as well be a variable or a type."""
    if len(value) < 6 or not re.search(r"[A-Za-z0-9]{2}", value):
        return False
    if value.isdigit():
        return strength == "password"
    has_digit = bool(re.search(r"\d", value))
    ends_line = after[:1] in ("", "\n", "\r") or after == " #"
    password_line = strength == "password" and ends_line
    if not re.fullmatch(r"\w+", value):
        return (has_digit or password_line) and not _is_code(value)
    if after[:1] in (",", ")") or re.fullmatch(r"(?i)\w*(?:pass\w*|token|key)\d", value):
        return False
    spaced = (name["sign"] or " ").startswith(" ")  # as code is, and YAML is not
    if "_" in value:
        return password_line and not spaced and bool(re.search(r"\d\d", value))
    if has_digit:
        return ends_line or not spaced
    return password_line and not spaced and value.islower() and len(value) > 8


def _is_code(value: str) -> bool:
    """A name, perhaps called, indexed or followed by a member; or a bracket or a regex."""
    start = re.match(
        r"[*&!@$:<+-]*+([A-Za-z_]\w*+)(?:\$\d$|\$\w++[.(\[]|[.(\[<?,]|->|::|!\(|$)", value
    )
    return not _looks_random(start[1], 12) if start else bool(re.match(r"[(\[{]|/.*[\^\[(]", value))


def _looks_random(value: str, length: int = 16) -> bool:
    """Letters and digits alternate often, or little of it reads as words."""
    value = value[:200]
    if len(value) < length or len(set(value)) < 8 or re.search(r"\s|://", value):
        return False
    turns = len(re.findall(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])", value))
    if turns >= max(4, len(value) // 5):
        return True
    word = r"[A-Z]?[a-z]{3,}" if turns else r"[A-Z]?[a-z]{2,}"
    in_words = sum(map(len, re.findall(rf"{word}|[A-Z]{{4,}}|[_.:-][A-Za-z]*", value)))
    return bool(turns or re.search(r"[a-z][A-Z]", value)) and in_words < 0.65 * len(value)
