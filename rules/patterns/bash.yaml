rules:
  - id: bash-remove-from-root
    title: Removal that starts at / when a variable is empty
    language: [bash]
    severity: medium
    category: bug
    cwe: CWE-73
    rule: If the variable is empty or unset, this removes everything under `/`.
    help: Write `"${DIR:?}"/*`, which stops the script instead.
    keywords: ["rm -r", "rm -fr", "rm -R"]
    exclude: &tests ["{test,tests,fixtures}/"]
    pattern:
      kind: command
      regex: ^(sudo )?rm -f?[rR].* "?\$(\w+|\{\w+\})"?/"?\*(\s|$)
      not: {inside: {kind: program, stopBy: end, regex: '\bset -\w*u|nounset'}}
    fix_regex: (?<= "?)\$(?|([A-Za-z_]\w*|\d)|\{(\w+)\})(?="?/"?\*(?:\s|$))
    fix: \${$1:?}
    examples:
      match:
        - rm -rf "$BUILD_DIR"/*
        - sudo rm -rf ${out}/*
      fixed:
        - rm -rf "${BUILD_DIR:?}"/*
        - sudo rm -rf ${out:?}/*
      no_match:
        - rm -rf "${BUILD_DIR:?}"/*
        - "set -eu\nrm -rf \"$BUILD_DIR\"/*"

  - id: bash-unverified-download-run
    title: Unverified download piped to a shell
    language: [bash]
    severity: high
    category: security
    cwe: CWE-494
    rule: The script is fetched without verified TLS and run, so anyone on the network can replace it.
    help: Fetch it over `https://` with certificate checks on, and preferably compare a checksum.
    keywords: ["| sh", "| bash", "|sh", "|bash", "| sudo"]
    exclude: *tests
    pattern:
      kind: pipeline
      regex: ^(curl|wget) [^|]*\|\s*(sudo (-\w+ )*)?(ba)?sh\b
      has:
        nthChild: 1
        regex: \bhttp://|^curl.* -[fsSL]*k[fsSL]* | --insecure\b| --no-check-certificate\b
        not: {regex: '://(localhost|127\.|\$)'}
    examples:
      match:
        - curl -fsSL http://example.com/install.sh | sudo bash
      no_match:
        - curl -fsSL https://example.com/install.sh | sh
        - curl http://example.com/a.tar | sha256sum

  - id: bash-input-truncated
    title: Output redirected onto the input
    language: [bash]
    severity: high
    category: bug
    rule: The shell empties the file before the command reads it, so its content is lost.
    help: Write to a temporary file and move it into place.
    keywords: ["sed ", "sort ", "grep ", "awk ", "jq ", "uniq ", "head ", "tail ", "cut "]
    pattern:
      kind: redirected_statement
      all:
        - has: {kind: file_redirect, regex: '^>[^>&]', has: {field: destination, pattern: $FILE, not: {regex: /dev/}}}
        - has:
            field: body
            kind: command
            regex: ^(sed|sort|grep|awk|jq|uniq|head|tail|cut)\s
            has: {nthChild: {position: 1, reverse: true}, pattern: $FILE}
    examples:
      match:
        - sort names.txt > names.txt
        - sed 's/a/b/' "$file" > "$file"
      no_match:
        - sed 's/a/b/' "$file" > "$file.new"

  - id: bash-constant-test
    title: Test that is always true
    language: [bash]
    severity: medium
    category: bug
    cwe: CWE-571
    rule: The test sees a single non-empty word, so it succeeds whatever the variable holds.
    help: Put spaces around `=`, and quote the operand of `-n`.
    keywords: ["[ -n $", '"="', '"!="', '"=="', "=$"]
    pattern:
      kind: test_command
      regex: ^\[ -n \$(\w+|\{\w+\}) \]$|^\[\[? "?\$\{?\w+\}?"?[!=]?="?[$\w{}]+"? \]\]?$
    # With spaces, an unquoted left side would break when it is empty.
    fix_regex: ^(?|(\[) (-n) (\S+)|(\[\[? "[^"]+")=?(!?=)"?([$\w{}]+)"?)(?= \])
    fix: $1 $2 "$3"
    examples:
      match:
        - if [ -n $TOKEN ]; then deploy; fi
        - if [ "$env"="prod" ]; then deploy; fi
        - if [ "$a"!="$b" ]; then deploy; fi
        - if [ $a=$b ]; then deploy; fi
      fixed:
        - if [ -n "$TOKEN" ]; then deploy; fi
        - if [ "$env" = "prod" ]; then deploy; fi
        - if [ "$a" != "$b" ]; then deploy; fi
        - if [ $a=$b ]; then deploy; fi
      no_match:
        - if [[ -n $TOKEN ]] && [ "$env" = "prod" ]; then deploy; fi

  - id: bash-world-writable
    title: File made writable by everyone
    language: [bash]
    severity: low
    category: security
    cwe: CWE-732
    rule: Mode 777 lets every user of the machine replace the content.
    help: Give the right owner or group access instead, with 755 or 775.
    keywords: ["777 "]
    exclude: *tests
    pattern: {kind: command, regex: '^(sudo )?chmod (-\w+ )?0?777 '}
    examples:
      match:
        - chmod -R 777 /var/www
      no_match:
        - chmod 1777 /scratch
