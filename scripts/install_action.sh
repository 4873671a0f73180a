#!/bin/bash
# The Action's install step. PYTHON is what setup-python found, if it found one.
set -euo pipefail

# Nothing is run from the checkout, which holds the change.
cd "$RUNNER_TEMP"
venv="$RUNNER_TEMP/reviewlint-venv"

# Outside GitHub's own images, setup-python's builds find their libpython only through this path.
library_path=""
libraries="$(dirname "${PYTHON:-.}")/../lib"
if [ -n "${PYTHON:-}" ] && compgen -G "$libraries/libpython*.so*" >/dev/null; then
    library_path="$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
fi

make_venv() {
    "$@" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' && "$@" -I -m venv --clear "$venv"
}

if [ -n "${PYTHON:-}" ] && make_venv env ${library_path:+"LD_LIBRARY_PATH=$library_path"} "$PYTHON"; then
    :
elif make_venv python3 || make_venv python; then
    library_path=""
else
    echo "::error title=reviewlint could not run::setup-python has no Python that runs here." \
        "Put Python 3.11 or later, with its venv module, on PATH."
    exit 2
fi

python="$venv/bin/python"
[ -e "$python" ] || python="$venv/Scripts/python.exe"
if [ -n "$library_path" ]; then
    # A launcher keeps the path from the job's other steps.
    printf '#!/bin/bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' "$library_path" "$python" >"$venv/launch"
    python="$venv/launch"
    chmod +x "$python"
fi

"$python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
echo "python=$python" >>"$GITHUB_OUTPUT"
