"""Sizes past which input is refused. docs/settings.md lists them for users."""

MIB = 1024 * 1024

FILE_BYTES = 8 * MIB
FILES_IN_CHANGE = 100_000
REPLY_BYTES = 4 * MIB
FINDINGS_IN_REPLY = 500
POLICY_FILE_BYTES = 1 * MIB
REPORT_BYTES = 256 * MIB
CACHE_BYTES = 64 * MIB
YAML_NODES = 100_000
NESTING_DEPTH = 50
BRACE_EXPANSIONS = 1000
GLOB_WILDCARDS = 8
REGEX_SECONDS = 2.0
BACKGROUND_TOKENS = 4000
# Some grammars take quadratic time, so a longer file is parsed only for pattern rules.
OUTLINE_LINES = 30_000
