#!/bin/sh
# Install the pinned workflow linters under .tools/linters, for `pytest -m linters`.
set -eu

FROM_PYPI="check-jsonschema==0.40.0 zizmor==1.34.0"
ACTIONLINT="1.7.12"

prefix="$(cd "$(dirname "$0")/../.." && pwd)/.tools/linters"
stamp="$prefix/installed.txt"

if [ -f "$stamp" ] && [ "$(cat "$stamp")" = "$FROM_PYPI $ACTIONLINT" ]; then
    exit 0
fi

rm -rf "$prefix"
"${PYTHON:-python3}" -m venv "$prefix"
# shellcheck disable=SC2086  # one word per package
"$prefix/bin/pip" install --quiet $FROM_PYPI

if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$prefix/conda" --channel conda-forge \
        "actionlint=$ACTIONLINT"
    ln -s ../conda/bin/actionlint "$prefix/bin/actionlint"
elif command -v go >/dev/null; then
    GOBIN="$prefix/bin" go install "github.com/rhysd/actionlint/cmd/actionlint@v$ACTIONLINT"
else
    echo "Installing actionlint takes micromamba or go. Put one of them on PATH." >&2
    exit 1
fi
printf '%s\n' "$FROM_PYPI $ACTIONLINT" >"$stamp"
