#!/bin/sh
# Install the pinned engine CLIs under .tools/engines, for `pytest -m engines`.
set -eu

# Node comes from npm too, because Pi needs 22.19 or later.
PACKAGES="node@22.22.0
@anthropic-ai/claude-code@2.1.358
@openai/codex@0.177.4
opencode-ai@1.19.5
@google/gemini-cli@0.72.0
@earendil-works/pi-coding-agent@1.11.0
@github/copilot@1.0.102"

prefix="$(cd "$(dirname "$0")/../.." && pwd)/.tools/engines"
stamp="$prefix/installed.txt"

if [ -f "$stamp" ] && [ "$(cat "$stamp")" = "$PACKAGES" ]; then
    exit 0
fi

rm -rf "$prefix"
mkdir -p "$prefix"
# shellcheck disable=SC2086  # one word per package
npm install --prefix "$prefix" --save-exact --no-package-lock --no-audit --no-fund \
    --loglevel error $PACKAGES
printf '%s\n' "$PACKAGES" >"$stamp"
