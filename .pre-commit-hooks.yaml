# always_run: a commit that only deletes has no file arguments.
# verbose: runners hide the output of a hook that passes, and with it findings below the gate.
# args: `--` keeps a file whose name starts with a dash from passing for an option.
- id: reviewlint
  name: reviewlint
  description: Review what is staged.
  entry: reviewlint hook
  args: [--]
  language: python
  stages: [pre-commit, manual]
  always_run: true
  require_serial: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: reviewlint-push
  name: reviewlint (push)
  description: Review the commits that are being pushed.
  entry: reviewlint hook --stage pre-push
  args: [--]
  language: python
  stages: [pre-push]
  always_run: true
  require_serial: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: reviewlint-detach
  name: reviewlint (in the background)
  description: Review the new commit in the background. `reviewlint verify last` has the verdict.
  entry: reviewlint hook --stage post-commit
  language: python
  stages: [post-commit]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"
