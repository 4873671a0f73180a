rules:
  - id: csharp-sql-injection
    title: SQL built from a variable
    language: [csharp]
    severity: medium
    category: security
    cwe: CWE-89
    rule: A value is written into SQL instead of being passed as a parameter.
    help: A quote in the value changes the statement. Write `@name` in the SQL and add a parameter.
    keywords: [WHERE, "INSERT INTO", "select * from", "delete from", "insert into"]
    exclude: &tests ["{test,tests,Test,Tests,*.Test,*.*Tests}/", "*{Test,Tests}.cs"]
    pattern:
      regex: (?is)^[$@]*"+\s*(select\b.*\bfrom|insert\s+into|update\b.*\bset|delete\s+from)\b
      any:
        - {kind: binary_expression, regex: '(?i)(=|\blike|\bvalues\s*\()\s*''?%?"\s*\+\s*(?-i:[a-z])'}
        - {kind: interpolated_string_expression, regex: '(?i)(=|\blike|\bvalues\s*\()\s*''?%?\{(?-i:[a-z])[\w.]*\}'}
      # Entity Framework turns an interpolated string into parameters, except in its Raw methods.
      not:
        inside:
          any:
            - kind: binary_expression
            - {kind: argument, inside: {follows: {regex: '(Interpolated|FromSql|ExecuteSql|SqlQuery)(Async)?(<.*>)?$'}}}
    examples:
      match:
        - class A { void F() { new SqlCommand($"SELECT * FROM Users WHERE Name = '{name}'"); } }
        - class A { void F() { command.CommandText = "DELETE FROM Users WHERE Id = " + id; } }
      no_match:
        - class A { void F() { db.Users.FromSql($"SELECT * FROM Users WHERE Id = {id}"); } }

  - id: csharp-unsafe-deserializer
    title: Deserialiser that trusts type names
    language: [csharp]
    severity: medium
    category: security
    cwe: CWE-502
    rule: The data chooses which types are created, so whoever writes it can run code.
    help: Use `System.Text.Json`, or leave `TypeNameHandling` at `None`.
    keywords: [BinaryFormatter, NetDataContractSerializer, SoapFormatter, LosFormatter, TypeNameHandling.]
    exclude: *tests
    pattern:
      any:
        - {kind: object_creation_expression, regex: '^new (BinaryFormatter|NetDataContractSerializer|SoapFormatter|LosFormatter)\(\)$'}
        - {kind: assignment_expression, regex: '^[\w.]*TypeNameHandling = TypeNameHandling\.(All|Auto|Objects)$'}
    examples:
      match:
        - class A { object F() => new BinaryFormatter().Deserialize(stream); }
        - class A { void F() { settings.TypeNameHandling = TypeNameHandling.All; } }
      no_match:
        - class A { void F() { settings.TypeNameHandling = TypeNameHandling.None; } }

  - id: csharp-tls-unverified
    title: TLS certificate not checked
    language: [csharp]
    severity: medium
    category: security
    cwe: CWE-295
    rule: This callback accepts any certificate, so the connection can be intercepted.
    help: Remove the callback, and add a private authority to the trust store.
    keywords: [ValidationCallback]
    exclude: *tests
    pattern:
      kind: assignment_expression
      all:
        - has: {field: left, regex: Certificate(Custom)?ValidationCallback$}
        - has: {field: right, regex: '^[^{]*(=>\s*true|\{\s*return true;\s*\}|DangerousAcceptAny\w+)$'}
      not: {inside: {kind: if_statement, stopBy: end}}
    examples:
      match:
        - class A { void F() { h.ServerCertificateCustomValidationCallback = (a, b, c, d) => true; } }
      no_match:
        - class A { void F() { h.ServerCertificateCustomValidationCallback = (a, b, c, d) => Pinned(b); } }

  - id: csharp-rethrow-loses-trace
    title: Rethrow that loses the stack trace
    language: [csharp]
    severity: low
    category: bug
    rule: Throwing the caught exception by name erases where it came from.
    help: Write `throw;`.
    keywords: [throw e;, throw ex;, throw exc;, throw exception;, throw err;, throw error;]
    exclude: *tests
    pattern:
      kind: throw_statement
      has: {kind: identifier, pattern: $ERROR}
      # Only where `throw;` is allowed, and throws the same exception.
      inside:
        kind: catch_clause
        stopBy:
          any:
            - kind: catch_clause
            - kind: finally_clause
            - kind: lambda_expression
            - kind: anonymous_method_expression
            - kind: local_function_statement
        all:
          - has: {kind: catch_declaration, has: {field: name, pattern: $ERROR}}
          - not: {has: {kind: assignment_expression, stopBy: end, has: {field: left, pattern: $ERROR}}}
    fix: throw;
    examples:
      match:
        - class A { void F() { try { Run(); } catch (Exception ex) { throw ex; } } }
      fixed:
        - class A { void F() { try { Run(); } catch (Exception ex) { throw; } } }
      no_match:
        - class A { void F(Exception ex) { throw ex; } }
        - class A { void F() { try { Run(); } catch (Exception ex) { ex = Wrap(ex); throw ex; } } }
        - class A { void F() { try { Run(); } catch (Exception ex) { Post(() => { throw ex; }); } } }
        - class A { void F() { try { Run(); } catch (Exception ex) { try { Undo(); } catch { throw ex; } } } }

  - id: csharp-async-void
    title: Async method that cannot be awaited
    language: [csharp]
    severity: low
    category: bug
    cwe: CWE-248
    rule: Callers cannot await an `async void` method, and an exception from it ends the process.
    help: Return `Task`. Only event handlers need `async void`.
    keywords: [async void]
    pattern:
      kind: method_declaration
      regex: \bpublic (static )?async void\b
      not:
        any:
          - has: {field: parameters, regex: 'EventArgs|\bobject\b'}
          - has: {field: name, regex: '^On[A-Z]'}
          - has: {field: body, has: {kind: try_statement}}
    examples:
      match:
        - class A { public async void Save() { await db.SaveAsync(); } }
      no_match:
        - class A { public async void Clicked(object sender, EventArgs e) { await Save(); } }

  - id: csharp-shell-injection
    title: Shell command built from a variable
    language: [csharp]
    severity: medium
    category: security
    cwe: CWE-78
    rule: A variable is placed in a shell command, so its content can run as a command.
    help: Start the program itself, and add each argument to `ProcessStartInfo.ArgumentList`.
    keywords: ['"cmd', 'sh"', '"powershell']
    exclude: *tests
    pattern:
      kind: argument_list
      follows: {regex: '(Process\.Start|ProcessStartInfo)$'}
      regex: ^\(\s*"(cmd|powershell|[\w/]*sh)(\.exe)?",\s*(\$"[^;]*\{[a-z]|"[^;]*"\s*\+\s*[a-z])
    examples:
      match:
        - class A { void F() { Process.Start("cmd.exe", "/c ping " + host); } }
      no_match:
        - class A { void F() { Process.Start("cmd.exe", "/c ver"); } }
