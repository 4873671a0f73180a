rules:
  - id: c-gets
    title: Call to gets
    language: &languages [c, cpp]
    severity: high
    category: security
    cwe: CWE-242
    rule: "`gets` cannot know the buffer's size, so a long line overwrites memory."
    help: Use `fgets(buffer, sizeof buffer, stdin)`.
    keywords: [" gets(", "\tgets(", "(gets(", "::gets(", "!gets("]
    pattern:
      kind: call_expression
      all:
        - has: {field: function, regex: '^(std::)?gets$'}
        - has: {field: arguments, regex: '^\([^,]+\)$'}
    examples:
      match:
        - void f(void) { char line[80]; gets(line); }
      no_match:
        - void f(void) { fgets(line, sizeof line, stdin); gets(client, key); }

  - id: c-unbounded-scanf
    title: String read with no width
    language: *languages
    severity: medium
    category: security
    cwe: CWE-120
    rule: "`%s` with no width reads any length, so long input overflows the buffer."
    help: Give a width one less than the buffer's size, such as `%63s`.
    keywords: [scanf(]
    exclude: &tests ["{test,tests}/", "*_test.*"]
    pattern:
      kind: argument_list
      follows: {regex: '^(std::)?f?scanf$'}
      has: {kind: string_literal, regex: '[^%]%s'}
    examples:
      match:
        - void f(void) { scanf("%s", name); }
      no_match:
        - void f(void) { scanf("%63s %*s", name); }

  - id: c-unbounded-copy
    title: Outside input copied into a fixed buffer
    language: *languages
    severity: medium
    category: security
    cwe: CWE-120
    rule: A string of unchecked length is copied into a fixed array, which a long one overflows.
    help: Use `snprintf(buffer, sizeof buffer, "%s", text)` and check for truncation.
    keywords: [strcpy(, strcat(]
    exclude: *tests
    pattern:
      kind: call_expression
      all:
        - has: {field: function, regex: ^str(cpy|cat)$}
        - has:
            field: arguments
            all:
              - has: {nthChild: 1, kind: identifier, pattern: $BUFFER}
              - has:
                  nthChild: 2
                  any:
                    - regex: ^(argv\[|getenv\(|optarg$)
                    - kind: identifier
                      pattern: $SOURCE
                      inside:
                        kind: function_definition
                        stopBy: end
                        has: {field: declarator, has: {kind: pointer_declarator, stopBy: end, has: {pattern: $SOURCE}}}
        - inside:
            kind: function_definition
            stopBy: end
            not: {regex: strn?len}
            has: {field: body, has: {kind: array_declarator, stopBy: end, has: {field: declarator, pattern: $BUFFER}}}
    examples:
      match:
        - int main(int argc, char **argv) { char name[32]; strcpy(name, argv[1]); }
        - void greet(const char *who) { char name[32]; strcpy(name, who); }
      no_match:
        - void greet(const char *who) { char name[32]; if (strlen(who) < 32) strcpy(name, who); }
        - void greet(void) { char name[32]; strcpy(name, "guest"); }

  - id: c-format-string
    title: Variable used as a format
    language: *languages
    severity: medium
    category: security
    cwe: CWE-134
    rule: The text is used as a format, so a `%` in it reads or writes memory.
    help: Write `printf("%s", text)`.
    keywords: [printf(, syslog(]
    exclude: *tests
    pattern:
      kind: call_expression
      regex: ^(printf\(|(fprintf|syslog)\(\w+,\s*)([a-z]\w*|argv\[\w+\]|\w+\.c_str\(\))\)$
      not: {regex: (?i)fmt|format|usage|help}
    # Any other variable may be meant as a format, with `%%` or `%m` in it.
    fix_regex: argv\[\w+\](?=\)$)
    fix: '"%s", $0'
    examples:
      match:
        - void f(char *message) { printf(message); }
        - void f(char **argv) { fprintf(stderr, argv[1]); }
      fixed:
        - void f(char *message) { printf(message); }
        - void f(char **argv) { fprintf(stderr, "%s", argv[1]); }
      no_match:
        - void f(char *message) { printf("%s", message); printf(BANNER); }

  - id: c-use-after-free
    title: Pointer used straight after free
    language: *languages
    severity: high
    category: security
    cwe: CWE-416
    rule: The statement before this one freed the pointer, and this one reads it or frees it again.
    help: Take what you need from the object before freeing it, and free it once.
    keywords: [" free(", "\tfree("]
    pattern:
      any: [{kind: expression_statement}, {kind: return_statement}]
      follows:
        kind: expression_statement
        has:
          kind: call_expression
          all:
            - has: {field: function, regex: ^free$}
            - has: {field: arguments, has: {kind: identifier, pattern: $POINTER}}
      inside: {any: [{kind: compound_statement}, {kind: case_statement}]}
      has:
        stopBy: end
        not: {inside: {kind: sizeof_expression, stopBy: end}}
        any:
          - {kind: field_expression, has: {field: argument, pattern: $POINTER}}
          - kind: argument_list
            follows: {regex: ^free$}
            has: {pattern: $POINTER}
    examples:
      match:
        - void f(void) { free(node); node = node->next; }
        - void f(void) { free(node); free(node); }
      no_match:
        - void f(void) { free(node->name); free(node); }
        - void f(void) { free(node); node = malloc(sizeof(node->next)); }
        - void f(void) { if (done) free(node); else node->seen = 1; }

  - id: c-memset-swapped
    title: memset of zero bytes
    language: *languages
    severity: high
    category: bug
    cwe: CWE-683
    rule: The value and the length are swapped, so this `memset` clears nothing.
    help: Write `memset(pointer, 0, length)`.
    keywords: [memset(]
    exclude: *tests
    pattern:
      kind: argument_list
      follows: {regex: '^(std::)?memset$'}
      all:
        - has: {nthChild: 3, regex: ^0$}
        - has: {nthChild: 2, not: {any: [{regex: ^0$}, {kind: char_literal}]}}
    # Only `sizeof` shows that the second argument is the length.
    fix_regex: (?<=,\s*)(sizeof\b[^,]*),(\s*)0(?=\s*\)$)
    fix: 0,$2$1
    examples:
      match:
        - void f(void) { memset(key, sizeof(key), 0); }
        - void f(void) { memset(key, fill, 0); }
      fixed:
        - void f(void) { memset(key, 0, sizeof(key)); }
        - void f(void) { memset(key, fill, 0); }
      no_match:
        - void f(void) { memset(key, 0, sizeof(key)); }

  - id: c-size-of-pointer
    title: Size of the pointer instead of the object
    language: *languages
    severity: medium
    category: bug
    cwe: CWE-467
    rule: "`sizeof` measures the pointer here, so only its first few bytes are covered."
    help: Write `sizeof(*pointer)`, or pass the buffer's length.
    keywords: [memset(, memcpy(, memcmp(, strncpy(, snprintf(, fgets(]
    pattern:
      kind: argument_list
      follows: {regex: '^(memset|memcpy|memcmp|strncpy|snprintf|fgets)$'}
      all:
        - has: {nthChild: 1, kind: identifier, pattern: $POINTER}
        - has: {kind: sizeof_expression, regex: '^sizeof ?\(?\w+\)?$', has: {stopBy: end, pattern: $POINTER}}
        - inside:
            kind: function_definition
            stopBy: end
            all:
              - has: {kind: pointer_declarator, stopBy: end, has: {field: declarator, pattern: $POINTER}}
              - not: {has: {kind: array_declarator, stopBy: end, has: {field: declarator, pattern: $POINTER}}}
    examples:
      match:
        - void clear(struct user *u) { memset(u, 0, sizeof(u)); }
      no_match:
        - void clear(struct user *u) { memset(u, 0, sizeof(*u)); }
        - void f(void) { char *names[8]; memset(names, 0, sizeof(names)); }

  - id: c-assignment-as-condition
    title: Constant assigned in a condition
    language: *languages
    severity: high
    category: bug
    cwe: CWE-481
    rule: This condition assigns a constant instead of comparing, so it always goes the same way.
    help: Write `==`.
    keywords: [" = 0)", " = 1)", " = -1)", " = NULL)", " = nullptr)", " = true)", " = false)"]
    pattern:
      kind: assignment_expression
      regex: ^[^=]+ = (0|-?1|NULL|nullptr|true|false)$
      inside:
        regex: ^\([^;]*\)$
        inside: {field: condition, any: [{kind: if_statement}, {kind: while_statement}]}
    fix_regex: " = "
    fix: " == "
    examples:
      match:
        - void f(void) { if (uid = 0) allow(); }
      fixed:
        - void f(void) { if (uid == 0) allow(); }
      no_match:
        - void f(void) { if (uid == 0) allow(); for (;; done = 1) step(); }

  - id: cpp-unnamed-lock
    title: Lock released at once
    language: [cpp]
    severity: high
    category: bug
    cwe: CWE-667
    rule: The guard has no name, so it does not hold the mutex for the code that follows.
    help: Name it, as in `std::lock_guard guard(mutex);`.
    keywords: [lock_guard, unique_lock, scoped_lock]
    exclude: *tests
    pattern:
      any: [{kind: expression_statement}, {kind: declaration}]
      regex: ^std::(lock_guard|unique_lock|scoped_lock)(<[\w:]+>)?\s*[({][\w.>-]+[)}];$
      precedes: {regex: ^\w}
    examples:
      match:
        - void f() { std::unique_lock<std::mutex>{mutex_}; count++; }
      no_match:
        - void f() { std::unique_lock<std::mutex> lock{mutex_}; count++; }

  - id: cpp-dangling-c-str
    title: Pointer into a temporary string
    language: [cpp]
    severity: medium
    category: bug
    cwe: CWE-416
    rule: The temporary string is destroyed at the end of this statement, so the pointer dangles.
    help: Keep the `std::string` in a variable for as long as the pointer is used.
    keywords: [").c_str();"]
    pattern:
      kind: init_declarator
      regex: ^\*
      has:
        field: value
        kind: call_expression
        has:
          field: function
          regex: \.c_str$
          has:
            field: argument
            any:
              - {kind: call_expression, has: {field: function, regex: '^std::(to_)?string$|\.substr$|^(o?ss|\w*stream)\.str$'}}
              - {kind: parenthesized_expression, has: {kind: binary_expression}}
    examples:
      match:
        - void f() { const char *path = (dir + "/log").c_str(); }
        - void f() { const char *text = std::to_string(n).c_str(); }
      no_match:
        - void f() { const char *text = user.name().c_str(); }
