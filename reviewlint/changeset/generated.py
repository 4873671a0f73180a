"""Tell a generator's header from prose that only uses its words."""

import re

# The comments at the top of a file, and the few lines of code that may have to precede them.
_HEADER = (
    r"(?s)(?:\s+|/\*.*?(?:\*/|\Z)|<!--.*?(?:-->|\Z)|\(\*.*?\*\)|\{-.*?-\}"
    r"|\"\"\".*?(?:\"\"\"|\Z)|\'\'\'.*?(?:\'\'\'|\Z)"
    r"|(?:#|//|--|;|%|!|'|\.\. |<\?|<!DOCTYPE|dnl |\"use |package [\w.]+;?\s*(?=\n))[^\n]*)*+"
)
_DECORATION = r"(?m)^[^\w@<\n]*(?:<!--[^\w@]*|<\?php[^\w@]*)?|[^\w.,:;!>\n]+$"
_MARK = r"(?m)(?:^|\bis (?:automatically )?)@generated\b|^<auto-?generated\b"
_SENTENCE_START = r"(?m)(?:^|[.:;!] | -+ )"
_THING = r"(?:source |header )?(?:file|code|module|class|script|document|source|content)s?"
_GENERATED = r"(?:(?:auto|machine)[- ]?|automatically )?generated"
# A sentence whose subject is the file itself.
_CLAIM = (
    rf"{_SENTENCE_START}(?:(?:this (?:{_THING} )?|(?:the )?{_THING} )"
    rf"(?:(?:is|was|has been|are|were) )?(?:an? )?{_GENERATED}\b"
    rf"|(?:(?:auto|machine)[- ]?|automatically )generated\b"
    rf"|generated(?: (?:automatically|by|from|with|using|via|on|at|{_THING})\b|[^\w\n]*(?:$|do )))"
)
# A warning whose object, if it has one, is the file too.
_WARNING = (
    r"(?m)\b(?:do not|don't|never|(?:should|must) not be) (?:manually |hand-)?"
    r"(?:edit|modify|change|alter|touch|edited|modified|make (?:direct |any )?changes)"
    rf"(?: or \w+)?(?: (?:to )?(?:it|this|(?:this|the) {_THING}))?"
    r"(?: manually| by hand| directly)*(?: *[^\w\s]| *$| unless| as | because| since)"
    r"|\b(?:changes|edits|modifications)\b[^.]{0,120}\b(?:lost|overwritten)"
)


def has_generator_header(start: str) -> bool:
    if "generated" not in (start := start.lower()):
        return False
    header = re.match(_HEADER, start, re.IGNORECASE)
    words = re.sub(_DECORATION, "", header[0] if header else "")
    # A sentence may be wrapped, so a warning is also looked for with the lines joined.
    is_warned = any(re.search(_WARNING, text) for text in (words, " ".join(words.split())))
    return bool(re.search(_MARK, words) or (is_warned and re.search(_CLAIM, words)))
