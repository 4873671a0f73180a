rules:
  - id: rust-shell-injection
    title: Shell command built from a variable
    language: [rust]
    severity: medium
    category: security
    cwe: CWE-78
    rule: A variable is placed in a shell command without quoting, so its content can run as a command.
    help: Give `Command` the program and each argument separately, with no shell.
    keywords: ['"-c"']
    exclude: &tests ["{tests,benches}/", tests.rs]
    pattern:
      kind: call_expression
      all:
        - regex: Command::new\("[\w/]*sh"\)
        - any:
            - all:
                - has: {field: function, regex: '\.arg\("-c"\)\s*\.arg$'}
                - has: {field: arguments, regex: '^\(\s*&?format!'}
            - has: {field: arguments, regex: '^\(&?\["-c",\s*&format!'}
      not: {regex: quote|escape}
    examples:
      match:
        - fn f() { Command::new("sh").arg("-c").arg(format!("ls {dir}")).status(); }
      no_match:
        - fn f() { Command::new("git").arg("-c").arg(format!("user.name={name}")).status(); }

  - id: rust-sql-injection
    title: SQL built from a variable
    language: [rust]
    severity: medium
    category: security
    cwe: CWE-89
    rule: A value is formatted into SQL instead of being bound as a parameter.
    help: A quote in the value changes the statement. Use a placeholder such as `?` or `$1`.
    keywords: [WHERE, "INSERT INTO", "select * from", "delete from", "insert into"]
    exclude: *tests
    pattern:
      kind: macro_invocation
      all:
        - regex: (?is)^format!\(\s*r?#?"\s*(select\b.*\bfrom|insert\s+into|update\b.*\bset|delete\s+from)\b
        - regex: (?i)(=|\blike|\bvalues\s*\()\s*'%?\{|\bwhere \w+ ?= ?\{
      not: {regex: quote|escape}
    examples:
      match:
        - fn f() { query(&format!("SELECT * FROM users WHERE name = '{name}'")); }
      no_match:
        - fn f() { query(&format!("SELECT * FROM {table} WHERE id = $1")); }

  - id: rust-tls-unverified
    title: TLS certificate not checked
    language: [rust]
    severity: medium
    category: security
    cwe: CWE-295
    rule: Any certificate or host name is accepted, so the connection can be intercepted.
    help: Leave verification on, and trust a private authority with `add_root_certificate`.
    keywords: [danger_accept_invalid_]
    exclude: *tests
    pattern:
      kind: arguments
      regex: ^\(true\)$
      follows: {regex: '\.danger_accept_invalid_\w+$'}
      not: {inside: {any: [{kind: if_expression}, {kind: match_arm}, {kind: mod_item, regex: ^mod test}], stopBy: end}}
    examples:
      match:
        - fn f() { Client::builder().danger_accept_invalid_certs(true).build(); }
      no_match:
        - fn f() { Client::builder().danger_accept_invalid_certs(options.insecure).build(); }

  - id: rust-guard-dropped
    title: Lock released at once
    language: [rust]
    severity: medium
    category: bug
    cwe: CWE-667
    rule: "`let _` drops the guard immediately, so the code that follows runs unlocked."
    help: Bind it to a name, such as `_guard`.
    keywords: [.lock()]
    exclude: *tests
    pattern:
      kind: let_declaration
      regex: ^let _ = [\w.]+\.lock\(\)(\.unwrap\(\)|\.await|\?)?;$
      precedes: {regex: ^\w}
    examples:
      match:
        - fn f() { let _ = state.lock().await; write(); }
      no_match:
        - fn f() { let _guard = state.lock().await; write(); }

  - id: rust-dangling-cstring
    title: Pointer into a temporary CString
    language: [rust]
    severity: high
    category: bug
    cwe: CWE-416
    rule: The `CString` is freed at the end of this statement, so the pointer dangles.
    help: Keep the `CString` in a variable for as long as the pointer is used.
    keywords: ["CString::new"]
    pattern:
      kind: let_declaration
      has:
        field: value
        any:
          - pattern: CString::new($TEXT).unwrap().as_ptr()
          - pattern: CString::new($TEXT).expect($WHY).as_ptr()
          - pattern: CString::new($TEXT)?.as_ptr()
    examples:
      match:
        - fn f() { let name = CString::new(text).unwrap().as_ptr(); }
      no_match:
        - fn f() { let code = open(CString::new(text).unwrap().as_ptr()); }

  - id: rust-blocking-sleep
    title: Blocking sleep in an async function
    language: [rust]
    severity: medium
    category: performance
    rule: "`thread::sleep` in an async function stalls every task on this thread."
    help: Await the runtime's own sleep, such as `tokio::time::sleep`.
    keywords: ["thread::sleep("]
    exclude: *tests
    pattern:
      kind: call_expression
      regex: ^(std::)?thread::sleep\(
      inside:
        kind: function_item
        stopBy: {any: [{kind: function_item}, {kind: closure_expression}]}
        has: {kind: function_modifiers, regex: async}
        not: {follows: {kind: attribute_item, regex: test}}
    examples:
      match:
        - async fn poll() { std::thread::sleep(delay); }
      no_match:
        - async fn poll() { spawn_blocking(|| std::thread::sleep(delay)).await; }
