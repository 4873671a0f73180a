# Rules for this repository. `reviewlint rules check PATH` shows which apply to a file.

# Files that are never read.
exclude: []

# Ids of rules to turn off; `reviewlint rules list` shows them.
disable: []

rules:
  # A prose rule, which the engine applies:
  # - id: handlers-check-tenant
  #   path: "api/**/*.py"
  #   rule: Every handler filters its queries by the caller's tenant.
  #   severity: high
  #
  # A pattern rule, which runs offline:
  # - id: no-print
  #   path: "src/**/*.py"
  #   pattern: print($$$ARGS)
  #   rule: Use the logger.
  #   severity: low
