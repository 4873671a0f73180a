rules:
  - id: java-string-identity
    title: Strings compared with ==
    language: [java]
    severity: medium
    category: bug
    cwe: CWE-597
    rule: "`==` compares references, so an equal string can fail this test."
    help: Write `"text".equals(value)`.
    keywords: ['== "', '!= "', '=="', '!="', '" == ', '" != ']
    exclude: &tests ["{test,tests,testFixtures}/", "*{Test,Tests,IT}.java"]
    pattern:
      kind: binary_expression
      all: [{has: {field: operator, regex: '^[!=]=$'}}, {has: {kind: string_literal}}]
    # The literal goes first, so that null still compares as unequal.
    fix_regex: ^([\w.()\[\]]+)\s*(?:(!)|=)=\s*("(?:[^"\\]|\\.)*")$
    fix: $2$3.equals($1)
    examples:
      match:
        - class A { boolean f() { return role == "admin"; } }
        - class A { boolean f() { return user.role() != ""; } }
      fixed:
        - class A { boolean f() { return "admin".equals(role); } }
        - class A { boolean f() { return !"".equals(user.role()); } }
      no_match:
        - class A { String f() { return a + " == " + b; } }

  - id: java-sql-injection
    title: SQL built from a variable
    language: [java]
    severity: medium
    category: security
    cwe: CWE-89
    rule: A value is written into SQL instead of being passed as a parameter.
    help: A quote in the value changes the statement. Use a `PreparedStatement` with `?` placeholders.
    keywords: [WHERE, "INSERT INTO", "select * from", "delete from", "insert into", createQuery(]
    exclude: *tests
    pattern:
      kind: binary_expression
      all:
        - regex: (?is)^"\s*(select\b.*\bfrom|insert\s+into|update\b.*\bset|delete\s+from|from\b.*\bwhere)\b
        - regex: (?i)(=|\blike|\bvalues\s*\()\s*'?%?"\s*\+\s*(?-i:[a-z])
      not: {any: [{inside: {kind: binary_expression}}, {regex: (?i)quote|escape}]}
    examples:
      match:
        - class A { void f() { s.executeQuery("SELECT * FROM users WHERE name = '" + name + "'"); } }
      no_match:
        - class A { void f() { c.prepareStatement("SELECT * FROM " + table + " WHERE id = ?"); } }

  - id: java-command-injection
    title: Command line built from a variable
    language: [java]
    severity: medium
    category: security
    cwe: CWE-78
    rule: A variable is joined into a command line, where it can add arguments or commands.
    help: Give `ProcessBuilder` the program and each argument separately, with no shell.
    keywords: [getRuntime().exec(, '"-c"']
    exclude: *tests
    pattern:
      kind: binary_expression
      regex: ^([^+]*\+){0,15}[^+]*$
      all: [regex: '\+\s*[a-z]']
      not: {regex: (?i)quote|escape}
      any:
        - {nthChild: 1, inside: {kind: argument_list, inside: {regex: '^Runtime\.getRuntime\(\)\.exec\('}}}
        - follows: {regex: '^,$', follows: {regex: '^"-c"$', follows: {regex: '^,$', follows: {regex: 'sh"$'}}}}
    examples:
      match:
        - class A { void f() { Runtime.getRuntime().exec("ping " + host); } }
        - class A { void f() { new ProcessBuilder("sh", "-c", "ls " + dir); } }
      no_match:
        - class A { void f() { new ProcessBuilder("ping", "-c", "" + count); } }

  - id: java-deserialize-request
    title: Request body deserialised
    language: [java]
    severity: high
    category: security
    cwe: CWE-502
    rule: Java deserialisation of a request lets its sender run code from classes on the class path.
    help: Exchange JSON or another format that holds only data.
    keywords: [new ObjectInputStream(, new XMLDecoder(]
    exclude: *tests
    pattern: {kind: object_creation_expression, regex: '^new (ObjectInputStream|XMLDecoder)\([^;]*\b(req|\w*[rR]equest)\.getInputStream\(\)'}
    examples:
      match:
        - class A { Object f() { return new ObjectInputStream(request.getInputStream()).readObject(); } }
      no_match:
        - class A { Object f() { return new ObjectInputStream(cacheFile).readObject(); } }

  - id: java-weak-cipher
    title: Broken cipher or mode
    language: [java]
    severity: medium
    category: security
    cwe: CWE-327
    rule: This cipher is broken, or runs in ECB mode, which shows repeated blocks of the plain text.
    help: Use `AES/GCM/NoPadding` with a fresh nonce for each message. Plain `AES` means ECB.
    keywords: [Cipher.getInstance(]
    exclude: *tests
    pattern: {kind: method_invocation, regex: '^Cipher\.getInstance\("(AES"|AES/ECB/PKCS|DES|RC[24]|Blowfish)[^)]*\)$'}
    examples:
      match:
        - class A { Cipher c = Cipher.getInstance("AES"); }
      no_match:
        - class A { Cipher c = Cipher.getInstance("AES/GCM/NoPadding"); }

  - id: java-tls-unverified
    title: TLS peer not checked
    language: [java]
    severity: medium
    category: security
    cwe: CWE-295
    rule: Any certificate or host name is accepted, so the connection can be intercepted.
    help: Keep the default checks, and add a private authority to the trust store.
    keywords: [checkServerTrusted, ostnameVerifier(]
    exclude: *tests
    pattern:
      any:
        - kind: method_declaration
          all:
            - has: {field: name, regex: ^checkServerTrusted$}
            - has: {field: body, not: {has: {regex: '^\w'}}}
        - kind: argument_list
          regex: ^\(\(\w+, \w+\) -> true\)$
          follows: {regex: 'ostnameVerifier$'}
    examples:
      match:
        - class A { public void checkServerTrusted(X509Certificate[] c, String t) {} }
        - class A { void f() { c.setHostnameVerifier((host, session) -> true); } }
      no_match:
        - class A { public void checkServerTrusted(X509Certificate[] c, String t) { pin(c); } }

  - id: java-exception-not-thrown
    title: Exception created but not thrown
    language: [java]
    severity: medium
    category: bug
    cwe: CWE-390
    rule: The exception is created and dropped, so the code carries on as if nothing were wrong.
    help: Put `throw` in front of it.
    keywords: ["  new Illegal", "\tnew Illegal", "  new RuntimeException", "\tnew RuntimeException", "  new IOException", "  new Exception", "  new UnsupportedOperation"]
    exclude: *tests
    pattern: {kind: expression_statement, has: {kind: object_creation_expression, regex: '^new \w*Exception\('}}
    examples:
      match:
        - "class A { void f() {\n  new IllegalStateException(\"closed\");\n} }"
      no_match:
        - "class A { void f() {\n  new RuntimeException().printStackTrace();\n} }"

  - id: java-week-year
    title: Week-based year in a date
    language: [java]
    severity: medium
    category: bug
    cwe: CWE-682
    rule: "`YYYY` is the year of the week, so dates around New Year are off by a year."
    help: Write `yyyy`.
    keywords: [YYYY]
    exclude: *tests
    pattern:
      kind: string_literal
      regex: YYYY.*MM|MM.*YYYY
      inside: {kind: argument_list, follows: {regex: '(SimpleDateFormat|ofPattern)$'}}
    # Next to a week number, the week's year may be meant.
    fix_regex: (?<=^"[^'wY]*)YYYY(?=[^wY]*$)
    fix: yyyy
    examples:
      match:
        - class A { Object f = DateTimeFormatter.ofPattern("YYYY-MM-dd"); }
        - class A { Object f = DateTimeFormatter.ofPattern("YYYY-ww (MM)"); }
      fixed:
        - class A { Object f = DateTimeFormatter.ofPattern("yyyy-MM-dd"); }
        - class A { Object f = DateTimeFormatter.ofPattern("YYYY-ww (MM)"); }
      no_match:
        - class A { Object f = DateTimeFormatter.ofPattern("YYYY-ww"); }

  - id: java-inexact-decimal
    title: BigDecimal made from a double
    language: [java]
    severity: medium
    category: bug
    cwe: CWE-682
    rule: The literal is rounded to binary first, so this `BigDecimal` is not the number written.
    help: Pass the number as a string, or use `BigDecimal.valueOf`.
    keywords: [new BigDecimal(]
    exclude: *tests
    pattern:
      kind: object_creation_expression
      regex: ^new BigDecimal\(-?\d*\.\d+[dDfF]?\)$
      not: {regex: '\.(0|5|25|75)0*[dDfF]?\)'}
    # 0.1250 is exact already, and as a string it would have another scale.
    fix_regex: (-?\d*\.\d+)(?<!50+)[dDfF]?(?=\)$)
    fix: '"$1"'
    examples:
      match:
        - class A { BigDecimal rate = new BigDecimal(0.1); }
        - class A { BigDecimal price = new BigDecimal(-19.90d); }
      fixed:
        - class A { BigDecimal rate = new BigDecimal("0.1"); }
        - class A { BigDecimal price = new BigDecimal("-19.90"); }
      no_match:
        - class A { BigDecimal rate = new BigDecimal("0.1"), half = new BigDecimal(0.5); }

  - id: java-shared-date-format
    title: Date format shared between threads
    language: [java]
    severity: low
    category: bug
    cwe: CWE-362
    rule: "`SimpleDateFormat` is not thread-safe, so a static one gives wrong dates under concurrent use."
    help: Use `DateTimeFormatter`, which is immutable.
    keywords: [new SimpleDateFormat(]
    exclude: *tests
    pattern:
      kind: field_declaration
      regex: \bstatic (final )?(Simple)?DateFormat \w+\s*=\s*new SimpleDateFormat\(
      not: {inside: {kind: class_body, regex: \bsynchronized\b}}
    examples:
      match:
        - class A { static final DateFormat DAY = new SimpleDateFormat("yyyy-MM-dd"); }
      no_match:
        - class A { final DateFormat day = new SimpleDateFormat("yyyy-MM-dd"); }
