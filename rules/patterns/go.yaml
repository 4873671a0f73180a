rules:
  - id: go-shell-injection
    title: Shell command built from a variable
    language: [go]
    severity: medium
    category: security
    cwe: CWE-78
    rule: A variable is placed in a shell command without quoting, so its content can run as a command.
    help: Give `exec.Command` the program and each argument separately, with no shell.
    keywords: ['sh", "-c"']
    exclude: &tests ["*_test.go", "{test,tests,testdata,e2e}/"]
    pattern:
      kind: argument_list
      follows: {regex: '^exec\.Command(Context)?$'}
      has:
        follows: {regex: '^,$', follows: {regex: '^"-c"$'}}
        any:
          - regex: ^fmt\.Sprintf\(.*%[sv]
          - {kind: binary_expression, has: {any: [{kind: identifier}, {kind: selector_expression}, {kind: call_expression}], stopBy: end}}
        not: {regex: (?i)quote|escape}
    examples:
      match:
        - func f() { exec.Command("sh", "-c", "ls "+dir) }
        - func f() { exec.CommandContext(ctx, "bash", "-c", fmt.Sprintf("ls %s", dir)) }
      no_match:
        - func f() { exec.Command("sh", "-c", `ls "$1"`, "sh", dir+"/") }

  - id: go-sql-injection
    title: SQL built from a variable
    language: [go]
    severity: medium
    category: security
    cwe: CWE-89
    rule: A value is written into SQL instead of being passed as a parameter.
    help: A quote in the value changes the statement. Use a placeholder such as `?` or `$1`.
    keywords: [WHERE, "INSERT INTO", "select * from", "delete from", "insert into"]
    exclude: *tests
    pattern:
      all:
        - regex: (?is)^(fmt\.Sprintf\(\s*)?["`]\s*(select\b.*\bfrom|insert\s+into|update\b.*\bset|delete\s+from)\b
        - any:
            - {kind: call_expression, regex: '(?i)(=|\blike|\bvalues\s*\()\s*''(%%)?%[sv]|\bwhere \w+ ?= ?%[sv]'}
            - kind: binary_expression
              regex: (?i)(=|\blike|\bvalues\s*\()\s*'?%?["`]\s*\+\s*[a-z]
              not: {inside: {kind: binary_expression}}
      not: {regex: (?i)quote|escape|placeholder|strconv\.}
    examples:
      match:
        - func f() { db.Query("SELECT * FROM users WHERE id = " + id) }
        - func f() { q := fmt.Sprintf("DELETE FROM users WHERE name = '%s'", name) }
      no_match:
        - func f() { db.Query(fmt.Sprintf("SELECT * FROM %s WHERE id = ?", table), id) }

  - id: go-tls-unverified
    title: Certificate or host key not checked
    language: [go]
    severity: medium
    category: security
    cwe: CWE-295
    rule: Any certificate or host key is accepted, so the connection can be intercepted.
    help: Leave verification on. Add a private authority to `RootCAs`, or use `knownhosts` for SSH.
    keywords: ["InsecureSkipVerify:", InsecureIgnoreHostKey]
    exclude: *tests
    pattern:
      kind: keyed_element
      regex: '^(InsecureSkipVerify:\s*true|HostKeyCallback:\s*ssh\.InsecureIgnoreHostKey\(\))$'
      not:
        any:
          - inside:
              any: [{kind: literal_value}, {kind: block}]
              regex: Verify(Connection|PeerCertificate)
              stopBy: end
          - inside: {kind: if_statement, stopBy: end}
    examples:
      match:
        - "var c = &tls.Config{InsecureSkipVerify: true}"
      no_match:
        - "var c = &tls.Config{InsecureSkipVerify: true, VerifyConnection: checkPin}"

  - id: go-close-before-error-check
    title: Response used before its error is checked
    language: [go]
    severity: high
    category: bug
    cwe: CWE-476
    rule: The response is nil when the request fails, so this `defer` panics before the error is checked.
    help: Check `err` first, then defer the close.
    keywords: [.Body.Close()]
    exclude: *tests
    pattern:
      kind: defer_statement
      regex: ^defer \w+\.Body\.Close\(\)$
      follows: {regex: '^\w+, err :?= [\w.]+\.(Get|Post|PostForm|Head|Do)\('}
      precedes: {kind: if_statement, regex: ^if err != nil}
    examples:
      match:
        - "func f() {\n\tresp, err := http.Get(url)\n\tdefer resp.Body.Close()\n\tif err != nil {\n\t\treturn\n\t}\n}"
      no_match:
        - "func f() {\n\tresp, err := http.Get(url)\n\tif err != nil {\n\t\treturn\n\t}\n\tdefer resp.Body.Close()\n}"

  - id: go-deferred-lock
    title: Lock deferred instead of Unlock
    language: [go]
    severity: high
    category: bug
    cwe: CWE-667
    rule: The deferred call does not release the lock just taken, so the program hangs or crashes.
    help: Pair `Lock` with `defer Unlock`, and `RLock` with `defer RUnlock`.
    keywords: [Lock()]
    pattern:
      kind: defer_statement
      any:
        - pattern: defer $MUTEX.Lock()
          follows: {kind: expression_statement, has: {pattern: {context: "func f() { $MUTEX.Lock() }", selector: call_expression}}}
        - pattern: defer $MUTEX.RUnlock()
          follows: {kind: expression_statement, has: {pattern: {context: "func f() { $MUTEX.Lock() }", selector: call_expression}}}
        - pattern: defer $MUTEX.Unlock()
          follows: {kind: expression_statement, has: {pattern: {context: "func f() { $MUTEX.RLock() }", selector: call_expression}}}
    # With `RLock` and `Unlock`, either may be the wrong one.
    fix_regex: \.(Lock|RUnlock)\(\)$
    fix: .Unlock()
    examples:
      match:
        - "func f() {\n\ts.mu.Lock()\n\tdefer s.mu.Lock()\n}"
        - "func f() {\n\tmu.RLock()\n\tdefer mu.Unlock()\n}"
        - "func f() {\n\tmu.Lock()\n\tdefer mu.RUnlock()\n}"
      fixed:
        - "func f() {\n\ts.mu.Lock()\n\tdefer s.mu.Unlock()\n}"
        - "func f() {\n\tmu.RLock()\n\tdefer mu.Unlock()\n}"
        - "func f() {\n\tmu.Lock()\n\tdefer mu.Unlock()\n}"
      no_match:
        - "func f() {\n\tmu.Unlock()\n\tdefer mu.Lock()\n}"
        - "func f() {\n\ta.RLock()\n\tdefer b.Unlock()\n}"

  - id: go-waitgroup-add-in-goroutine
    title: WaitGroup.Add inside the goroutine
    language: [go]
    severity: medium
    category: bug
    cwe: CWE-362
    rule: "`Wait` can return before this goroutine starts and calls `Add`."
    help: Call `Add` before the `go` statement.
    keywords: [wg.Add(, Group.Add(]
    pattern: {kind: go_statement, regex: '^go func\([^)]*\) \{\s*[\w.]*(wg|Group)\.Add\(1\)\s*defer [\w.]*(wg|Group)\.Done\(\)'}
    # A parameter may be the group, under a name that does not exist outside.
    fix_regex: ^go func\(\) \{\s*([\w.]+\.Add\(1\))
    fix: "$1\ngo func() {"
    examples:
      match:
        - "func f() {\n\tgo func() {\n\t\twg.Add(1)\n\t\tdefer wg.Done()\n\t}()\n}"
        - "func f() {\n\tgo func(wg *sync.WaitGroup) {\n\t\twg.Add(1)\n\t\tdefer wg.Done()\n\t}(all)\n}"
      fixed:
        - "func f() {\n\twg.Add(1)\n\tgo func() {\n\t\tdefer wg.Done()\n\t}()\n}"
        - "func f() {\n\tgo func(wg *sync.WaitGroup) {\n\t\twg.Add(1)\n\t\tdefer wg.Done()\n\t}(all)\n}"
      no_match:
        - "func f() {\n\twg.Add(1)\n\tgo func() {\n\t\tdefer wg.Done()\n\t}()\n}"

  - id: go-cancel-discarded
    title: Context's cancel function discarded
    language: [go]
    severity: low
    category: bug
    cwe: CWE-772
    rule: Without its cancel function, the context holds its resources until it expires or its parent ends.
    help: Keep the second result and `defer cancel()`.
    keywords: ["_ := context.With", "_ = context.With"]
    exclude: *tests
    pattern:
      any: [{kind: short_var_declaration}, {kind: assignment_statement}]
      regex: ^\w+, _ :?= context\.With(Cancel|Timeout|Deadline)\(
    examples:
      match:
        - func f() { ctx, _ := context.WithTimeout(parent, time.Second) }
      no_match:
        - func f() { ctx, cancel := context.WithTimeout(parent, time.Second) }

  - id: go-error-not-returned
    title: Error created but not returned
    language: [go]
    severity: medium
    category: bug
    cwe: CWE-390
    rule: The error is created and dropped, so the code carries on as if nothing were wrong.
    help: Return the error, or log it.
    keywords: ["\tfmt.Errorf(", "\terrors.New(", "\terrors.Wrap"]
    pattern:
      kind: expression_statement
      has: {kind: call_expression, has: {field: function, regex: '^(fmt\.Errorf|errors\.(New|Wrapf?))$'}}
    examples:
      match:
        - "func f() {\n\tfmt.Errorf(\"no user\")\n}"
      no_match:
        - "func f() {\n\treport(\n\t\tfmt.Errorf(\"no user\"),\n\t)\n}"

  - id: go-deferred-elapsed-time
    title: Elapsed time measured at the defer
    language: [go]
    severity: medium
    category: bug
    rule: A deferred call's arguments are evaluated at once, so this duration is about zero.
    help: Wrap the call in `defer func() { ... }()`.
    keywords: [time.Since(]
    pattern:
      kind: call_expression
      regex: ^time\.Since\(\w+\)$
      inside: {kind: defer_statement, stopBy: {any: [{kind: func_literal}, {kind: block}]}}
    examples:
      match:
        - func f() { defer log.Print(time.Since(start)) }
      no_match:
        - func f() { defer func() { log.Print(time.Since(start)) }() }

  - id: go-time-layout
    title: Time layout in another language's notation
    language: [go]
    severity: medium
    category: bug
    rule: Go does not read `YYYY` or `%Y` in a time layout, and takes them as plain text.
    help: Write the reference time in the shape you want, such as `2006-01-02 15:04:05`.
    keywords: [YYYY, yyyy, "%Y"]
    exclude: *tests
    pattern:
      kind: argument_list
      regex: ^\("[^"]*(YYYY|yyyy|%Y)
      follows: {regex: '^time\.(Parse(InLocation)?|Now\(\).*\.Format)$|(At|[tT]ime|[dD]ate|UTC\(\)|^t|^now)\.Format$'}
    fix_regex: (?<=^\(")(YYYY-MM-DD|yyyy-MM-dd|%Y-%m-%d)(?=")
    fix: "2006-01-02"
    examples:
      match:
        - func f() { time.Now().Format("YYYY-MM-DD") }
        - func f() { time.Now().Format("YYYY-MM-DD hh:mm") }
      fixed:
        - func f() { time.Now().Format("2006-01-02") }
        - func f() { time.Now().Format("YYYY-MM-DD hh:mm") }
      no_match:
        - func f() { errors.New("expected YYYY-MM-DD") }
