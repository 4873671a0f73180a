name: reviewlint
description: AI code review that behaves like a linter. Reviews the event's change and gates on it.
branding:
  icon: check-circle
  color: blue

inputs:
  engine:
    description: Who reviews, such as openai or anthropic. Without one, only the static rules run.
  model:
    description: The engine's model.
  api-key:
    description: The engine's key, from a secret.
  base-url:
    description: Where an API engine sends its requests.
  effort:
    description: low, medium or high.
  profile:
    description: default, security, design, plan, or a Markdown file.
  fail-on:
    description: The least severity that fails the step (critical, high, medium, low), or never.
  args:
    description: Further options and paths, as `reviewlint check` takes them.
  without-key:
    description: fail, or static to let forks and Dependabot pass on the static rules alone.
    default: fail
  comments:
    description: Post review comments on the pull request.
    default: "false"
  upload-sarif:
    description: Upload to code scanning, after a complete review of a pull request or a scan.
    default: "false"
  scan:
    description: Review the checkout's whole files instead of a change.
    default: "false"
  cache:
    description: Keep the model's replies and the last report between pushes.
    default: "true"
  label:
    description: A name that keeps the comments, caches and alerts of two reviews apart.
  github-token:
    description: Fetches commits and posts comments.
    default: ${{ github.token }}
  working-directory:
    description: Where the repository is checked out.
    default: .

outputs:
  status:
    description: passed, findings, incomplete or error.
    value: ${{ steps.review.outputs.status || 'error' }}
  exit-code:
    description: reviewlint's exit code.
    value: ${{ steps.review.outputs.exit-code || '2' }}
  findings:
    description: The number of findings, less those in the baseline.
    value: ${{ steps.review.outputs.findings }}
  blocking:
    description: The number of findings that fail the step.
    value: ${{ steps.review.outputs.blocking }}
  files-reviewed:
    description: The number of files that were reviewed.
    value: ${{ steps.review.outputs.files-reviewed }}
  files-failed:
    description: The number of files whose review failed.
    value: ${{ steps.review.outputs.files-failed }}
  json-file:
    description: The path of the JSON report.
    value: ${{ steps.review.outputs.json-file }}
  sarif-file:
    description: The path of the SARIF report.
    value: ${{ steps.review.outputs.sarif-file }}
  markdown-file:
    description: The path of the Markdown report.
    value: ${{ steps.review.outputs.markdown-file }}

# Python always runs with -I, which keeps the working directory and PYTHONPATH off its import path.
runs:
  using: composite
  steps:
    # It has no build for many containers and self-hosted runners, whose own Python then serves.
    - id: python
      continue-on-error: true
      uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
      with:
        python-version: "3.12"
        update-environment: false

    - id: install
      name: Install reviewlint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: bash "$GITHUB_ACTION_PATH/scripts/install_action.sh"

    - id: prepare
      name: Fetch the change
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_SCAN: ${{ inputs.scan }}
        INPUT_CACHE: ${{ inputs.cache }}
        INPUT_COMMENTS: ${{ inputs.comments }}
        INPUT_LABEL: ${{ inputs.label }}
      run: '"$PYTHON" -I -m reviewlint action prepare'

    - name: Restore replies and the last report
      if: steps.prepare.outputs.cache == 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.kept }}
        key: ${{ steps.prepare.outputs.key }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ steps.prepare.outputs.key }}-

    - id: review
      name: Review
      if: steps.prepare.outputs.ready == 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        INPUT_ENGINE: ${{ inputs.engine }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_API_KEY: ${{ inputs.api-key }}
        INPUT_BASE_URL: ${{ inputs.base-url }}
        INPUT_EFFORT: ${{ inputs.effort }}
        INPUT_PROFILE: ${{ inputs.profile }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_WITHOUT_KEY: ${{ inputs.without-key }}
        INPUT_COMMENTS: ${{ inputs.comments }}
        INPUT_UPLOAD_SARIF: ${{ inputs.upload-sarif }}
        INPUT_SCAN: ${{ inputs.scan }}
        INPUT_LABEL: ${{ inputs.label }}
      # With exec, a cancellation reaches reviewlint, which then keeps what it has paid for.
      run: 'exec "$PYTHON" -I -m reviewlint action review'

    - name: Keep replies and the report
      if: always() && steps.prepare.outputs.cache == 'true' && steps.review.outputs.status != ''
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.kept }}
        key: ${{ steps.prepare.outputs.key }}-${{ github.run_id }}-${{ github.run_attempt }}

    - id: comment
      name: Comment on the pull request
      if: steps.review.outputs.comment == 'true'
      continue-on-error: true
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_LABEL: ${{ inputs.label }}
      run: '"$PYTHON" -I -m reviewlint action comment'

    - name: Upload to code scanning
      if: steps.review.outputs.upload == 'true'
      continue-on-error: true
      uses: github/codeql-action/upload-sarif@cdf488f595d80d6e07e03d4674febd5ab45fa938 # v4.37.9
      with:
        sarif_file: ${{ steps.review.outputs.sarif-file }}
        checkout_path: ${{ steps.prepare.outputs.root }}

    - id: verdict
      name: Verdict
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        INPUT_EXIT_CODE: ${{ steps.review.outputs.exit-code }}
      run: '"$PYTHON" -I -m reviewlint action verdict'
