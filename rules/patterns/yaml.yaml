rules:
  - id: workflow-script-injection
    title: Outsider's text expanded into a script
    language: [yaml]
    path: &workflows ["**/.github/workflows/*.{yml,yaml}", "action.{yml,yaml}"]
    severity: high
    category: security
    cwe: CWE-78
    rule: Text that an outsider writes is pasted into this script before it runs, so it can add commands.
    help: Put the expression under `env`, and read the variable in the script, as in `"$TITLE"`.
    keywords: [github.event., github.head_ref]
    pattern:
      any: &pair [{kind: block_mapping_pair}, {kind: flow_pair}]
      regex: &script '^["'']?(run|script)["'']?\s*:'
      has:
        field: value
        regex: \$\{\{\s*github\.event\.((issue|pull_request|discussion)\.(title|body)|(comment|review|review_comment)\.body|workflow_run\.(display_title|head_commit\.message))\s*\}\}
    examples:
      match:
        - 'run: echo "${{ github.event.issue.title }}"'
        - "run: |\n  make\n  echo '${{ github.event.comment.body }}'"
        - "steps:\n  - {name: Greet, run: 'echo ${{ github.event.issue.title }}'}"
        - '"run": echo "${{ github.event.issue.title }}"'
      no_match:
        - "env:\n  TITLE: ${{ github.event.issue.title }}\nrun: echo \"$TITLE\""
        - "run: echo ${{ github.event.issue.number }}"
        - "- {run: make, env: {TITLE: '${{ github.event.issue.title }}'}}"

  - id: workflow-ref-injection
    title: Branch name or commit message expanded into a script
    language: [yaml]
    path: *workflows
    severity: medium
    category: security
    cwe: CWE-78
    rule: A branch name or commit message can hold shell syntax, and is pasted into this script before it runs.
    help: Put the expression under `env`, and read the variable in the script, as in `"$BRANCH"`.
    keywords: [head_ref, head.ref, head.label, head_branch, head_commit]
    pattern:
      any: *pair
      regex: *script
      has:
        field: value
        regex: \$\{\{\s*github\.(head_ref|event\.(pull_request\.head\.(ref|label)|workflow_run\.head_branch|head_commit\.(message|author\.\w+)))\s*\}\}
    examples:
      match:
        - "run: git push origin ${{ github.head_ref }}"
        - "- {'run': 'git push origin ${{ github.head_ref }}'}"
      no_match:
        - "ref: ${{ github.head_ref }}"

  - id: workflow-untrusted-checkout
    title: Pull request code checked out with secrets at hand
    language: [yaml]
    path: *workflows
    severity: medium
    category: security
    cwe: CWE-829
    rule: "`pull_request_target` has the repository's secrets, and this step checks out a stranger's code."
    help: Any later step that builds or runs that code hands the secrets over. Use `pull_request` for it.
    keywords: [pull_request_target]
    pattern:
      any: *pair
      regex: ^["']?ref["']?\s*:.*(pull_request\.head\.(sha|ref)|github\.head_ref|refs/pull/)
      inside:
        any: *pair
        stopBy: end
        regex: '^["'']?jobs["'']?\s*:'
        follows:
          stopBy: end
          regex: '^["'']?on["'']?\s*:'
          has: {stopBy: end, kind: flow_node, regex: '^.?pull_request_target.?$'}
    examples:
      match:
        - "on: pull_request_target\njobs:\n  test:\n    steps:\n      - uses: actions/checkout@v4\n        with:\n          ref: ${{ github.event.pull_request.head.sha }}"
        - "'on': ['pull_request_target']\n'jobs':\n  test:\n    steps:\n      - {uses: actions/checkout@v4, with: {'ref': '${{ github.head_ref }}'}}"
      no_match:
        - "# not pull_request_target\non: pull_request\njobs:\n  test:\n    steps:\n      - with:\n          ref: ${{ github.event.pull_request.head.sha }}"

  - id: workflow-constant-condition
    title: Condition that is always true
    language: [yaml]
    path: *workflows
    severity: medium
    category: bug
    cwe: CWE-571
    rule: Text outside `${{ }}` turns the condition into a non-empty string, which is always true.
    help: Put the whole condition inside one `${{ }}`, or leave the braces out.
    keywords: ["}} &&", "}} ||", "}} ==", "}} !=", "&& ${{", "|| ${{"]
    pattern:
      any: *pair
      regex: (?s)^["']?if["']?\s*:.*(\}\} (&&|\|\||==|!=)|(&&|\|\|) \$\{\{)
    # Only one value against a literal: with more, the grouping is a guess.
    fix_regex: (?<=^\S+:\s+)\$\{\{ *([\w.-]+) *\}\} ([=!]= '[^']*')$
    fix: \${{ $1 $2 }}
    examples:
      match:
        - "if: ${{ github.ref }} == 'refs/heads/main'"
        - '- {"if": "${{ inputs.a }} && ${{ inputs.b }}", run: make}'
      fixed:
        - "if: ${{ github.ref == 'refs/heads/main' }}"
      no_match:
        - "if: ${{ github.ref == 'refs/heads/main' }}"
        - "run: test ${{ matrix.os }} == linux"
        - "- {if: always(), run: 'test ${{ matrix.os }} == linux'}"

  - id: workflow-unsecure-commands
    title: Workflow commands that logs can trigger
    language: [yaml]
    path: *workflows
    severity: medium
    category: security
    cwe: CWE-77
    rule: With this setting, any text that a step prints can set variables and `PATH` for later steps.
    help: Remove it, and append to the files named by `$GITHUB_ENV` and `$GITHUB_PATH`.
    keywords: [ACTIONS_ALLOW_UNSECURE_COMMANDS]
    pattern: {any: *pair, regex: '^\W?ACTIONS_ALLOW_UNSECURE_COMMANDS\W+true'}
    examples:
      match:
        - "env:\n  ACTIONS_ALLOW_UNSECURE_COMMANDS: true"
        - '- {run: make, env: {"ACTIONS_ALLOW_UNSECURE_COMMANDS": "true"}}'
      no_match:
        - "env:\n  ACTIONS_ALLOW_UNSECURE_COMMANDS: false"
