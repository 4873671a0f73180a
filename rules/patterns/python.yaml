rules:
  - id: python-shell-injection
    title: Shell command built from a variable
    language: [python]
    severity: high
    category: security
    cwe: CWE-78
    rule: A variable is placed in a shell command without quoting, so its content can run as a command.
    help: >-
      The shell interprets spaces, `;` and `$(...)` in the value. Pass a list of arguments and
      leave out `shell=True`, or wrap each value in `shlex.quote`.
    keywords: [shell=, "shell =", system(, popen(, getoutput(, getstatusoutput(, subprocess_shell(]
    exclude: &tests ["{test,tests,testing}/", "test_*.py", "*_test.py", conftest.py]
    pattern:
      kind: call
      all:
        - any:
            - has:
                field: function
                regex: ^(os\.(system|popen)|system|popen|(\w+\.)?(get(status)?output|create_subprocess_shell))$
            - all:
                - has: {field: function, regex: '^(\w+\.)?(run|Popen|call|check_call|check_output)$'}
                - has: {field: arguments, has: {kind: keyword_argument, regex: '^shell\s*=\s*(True|1)$'}}
        - has:
            field: arguments
            has:
              any:
                - {nthChild: {position: 1, ofRule: {not: {kind: comment}}}, matches: command}
                - {kind: keyword_argument, regex: ^(args|cmd|command)\b, has: {field: value, matches: command}}
    utils:
      command:
        any:
          - matches: built
          - {any: [{kind: call}, {kind: subscript}], regex: '^(input\(|sys\.argv\[|request\.)'}
          - kind: identifier
            pattern: $COMMAND
            inside:
              stopBy: end
              follows:
                stopBy: end
                kind: expression_statement
                has:
                  all:
                    - has: {field: left, pattern: $COMMAND}
                    - any:
                        - has: {field: right, matches: built}
                        - {kind: augmented_assignment, has: {field: right, all: [matches: shallow, matches: unquoted]}}
      built:
        all:
          - matches: shallow
          - any:
              - kind: string
              - kind: concatenated_string
              - kind: binary_operator
              - {kind: parenthesized_expression, has: {matches: built}}
              - matches: formatting
          - matches: unquoted
      # Recursion over a chain of thousands of operators would overflow the stack.
      shallow:
        not: {regex: '(?:[+%({\[][\s\S]*?){64}'}
        regex: ^
      formatting:
        kind: call
        has: {field: function, regex: '(\.format|["'']\.join)$'}
      unquoted:
        any:
          - any: [{kind: identifier}, {kind: attribute}, {kind: subscript}]
            not:
              any:
                - regex: (^|\.)(_*[A-Z][A-Z0-9_]+|__\w+__|executable|devnull|pid)$|quoted|escaped
                - pattern: $VALUE
                  inside:
                    stopBy: end
                    follows:
                      stopBy: end
                      kind: expression_statement
                      has:
                        kind: assignment
                        all:
                          - has: {field: left, pattern: $VALUE}
                          - has: {field: right, regex: '^(\S*quote\(|shlex\.join\(|int\(|\d+$|"[^"]+"$|''[^'']+''$)'}
          - kind: call
            not:
              any:
                - matches: formatting
                - has: {field: function, regex: '(quote|escape)\w*$|^(shlex\.join|int|float|len|os\.getpid)$'}
                - regex: ^map\(\S*quote,
          - {kind: binary_operator, has: {field: operator, regex: ^/$}, regex: '^[a-z]|[a-z]$'}
          - {matches: formatting, has: {field: arguments, matches: unquoted}}
          - {kind: interpolation, has: {field: expression, matches: unquoted}}
          - any: [{kind: keyword_argument}, {kind: pair}]
            has: {field: value, matches: unquoted}
          - any: [{kind: generator_expression}, {kind: list_comprehension}]
            has: {field: body, matches: unquoted}
          - any:
              - kind: string
              - kind: concatenated_string
              - kind: binary_operator
                has: {field: operator, regex: '^[+%]$'}
                not: {has: {field: left, kind: string, regex: '^[^%]*(%d[^%]*)+$'}}
              - kind: parenthesized_expression
              - kind: argument_list
              - kind: tuple
              - kind: list
              - kind: dictionary
              - kind: list_splat
              - kind: dictionary_splat
            has: {matches: unquoted}
    examples:
      match:
        - subprocess.run(f"ls {name}", shell=True)
        - os.system("rm " + path)
        - os.popen("grep %s %s" % (shlex.quote(word), file))
        - subprocess.getoutput("ping {host}".format(host=args.host))
        - asyncio.create_subprocess_shell(" ".join(["cat", path]))
        - "subprocess.Popen(\n    args=f'tar xf {archive}',\n    shell=True,\n)"
        - "command = f'du {path}'\nsubprocess.check_output(command, shell=True)"
        - "command = 'du '\ncommand += path\nos.system(command)"
      no_match:
        - subprocess.run("ls -l", shell=True)
        - os.system("sleep %d" % seconds)
        - os.system("make" + (" -v" if verbose else ""))
        - subprocess.run(["ls", f"{name}/"])
        - subprocess.run(f"ls {shlex.quote(name)}", shell=True)
        - os.system("rm " + shlex.quote(path))
        - os.system(f"{sys.executable} {SCRIPT}")
        - os.system("cat " + " ".join(shlex.quote(p) for p in paths))
        - "safe = shlex.quote(name)\nos.system(f'ls {safe}')"

  - id: python-bare-except
    title: Bare except
    language: [python]
    severity: low
    category: bug
    cwe: CWE-396
    rule: A bare `except` also swallows Ctrl-C and `SystemExit`.
    help: Name the exceptions you expect, or catch `Exception`, so that the program can still be stopped.
    keywords: ["except:", "except :"]
    pattern:
      kind: except_clause
      regex: '^except\s*:'
      not: {has: {kind: raise_statement, stopBy: end}}
    # A handler that does something may be meant to run on Ctrl-C too.
    fix_regex: ^except\s*:(?=\s*(?:pass|continue)\s*$)
    fix: "except Exception:"
    examples:
      match:
        - "try:\n    load()\nexcept:\n    pass"
        - "try:\n    serve()\nexcept:\n    os._exit(1)"
      fixed:
        - "try:\n    load()\nexcept Exception:\n    pass"
        - "try:\n    serve()\nexcept:\n    os._exit(1)"
      no_match:
        - "try:\n    load()\nexcept OSError:\n    pass"
        - "try:\n    load()\nexcept:\n    undo()\n    raise"

  - id: python-sql-injection
    title: SQL built from a variable
    language: [python]
    severity: medium
    category: security
    cwe: CWE-89
    rule: A value is formatted into SQL instead of being passed as a parameter.
    help: >-
      A quote in the value changes the statement. Write a placeholder in the SQL and pass the value
      in the second argument of `execute`.
    keywords: [.execute(, .executemany(, .executescript(, .raw(, read_sql]
    pattern:
      kind: call
      all:
        - has: {field: function, regex: '\.(execute(many|script)?|raw|read_sql\w*)$'}
        - has:
            field: arguments
            has:
              nthChild: 1
              any:
                - matches: built
                - {kind: call, regex: ^text\(, has: {field: arguments, has: {matches: built}}}
                - kind: identifier
                  pattern: $QUERY
                  inside:
                    stopBy: end
                    follows:
                      stopBy: end
                      kind: expression_statement
                      has:
                        all:
                          - has: {field: left, pattern: $QUERY}
                          - has: {field: right, matches: built}
    utils:
      # Only where a value belongs: a table or column name cannot be a parameter.
      built:
        not: {regex: quote|escape}
        regex: (?is)\b(select\b.*\bfrom|insert\s+into|update\b.*\bset|delete\s+from)\b
        any:
          - any: [{kind: string}, {kind: concatenated_string}]
            has: {kind: interpolation, stopBy: end}
            regex: (?i)([=<>]|\blike|\bvalues\s*\()\s*['"]?%?\{(?-i:[a-z])
          - kind: binary_operator
            has: {field: operator, regex: '%'}
            regex: (?i)([=<>]|\blike|\bvalues\s*\()\s*['"]?%(s|\(\w+\)s)
          - kind: binary_operator
            regex: (?i)([=<>]|\blike|\bvalues\s*\()\s*['"]?%?['"]\s*\+\s*(?-i:[a-z])
          - kind: call
            has: {field: function, regex: '["'']\.format$'}
            regex: (?i)([=<>]|\blike|\bvalues\s*\()\s*['"]?%?\{
    examples:
      match:
        - cursor.execute(f"SELECT * FROM users WHERE name = '{name}'")
        - cursor.execute("DELETE FROM users WHERE id = %s" % user_id)
        - cursor.execute("SELECT * FROM users WHERE id = " + user_id)
        - "query = 'SELECT a FROM t WHERE b = {}'.format(b)\ndb.execute(query)"
      no_match:
        - cursor.execute("SELECT * FROM users WHERE id = %s", (user_id,))
        - cursor.execute(f"SELECT * FROM {table} WHERE id = %s", (user_id,))

  - id: python-eval-input
    title: Outside input run as code
    language: [python]
    severity: high
    category: security
    cwe: CWE-95
    rule: Input from outside the program is run as Python code.
    help: Whoever supplies the text controls the process. Parse it with `json.loads` or `ast.literal_eval`.
    keywords: [eval(, exec(]
    pattern:
      kind: call
      regex: ^(eval|exec)\(
      has:
        field: arguments
        has:
          nthChild: 1
          regex: ^(input\(|sys\.argv\[)|(^|[{(]|\+ )(self\.)?request\.(args|form|values|data|json|get_json|body|GET|POST|query_params|cookies|headers)\b
    examples:
      match:
        - eval(request.args["formula"])
        - eval(input("> "))
      no_match:
        - ast.literal_eval(request.args["formula"])
        - exec(code, namespace)

  - id: python-unsafe-yaml
    title: YAML loaded with an unsafe loader
    language: [python]
    severity: medium
    category: security
    cwe: CWE-502
    rule: This YAML loader builds arbitrary Python objects, so the document can run code.
    help: Use `yaml.safe_load`, which builds only plain data.
    keywords: [yaml.load, yaml.unsafe_load]
    exclude: *tests
    pattern:
      kind: call
      any:
        - regex: ^yaml\.unsafe_load(_all)?\(
        - regex: (?s)^yaml\.load(_all)?\(.*[ =]yaml\.C?(Unsafe)?Loader\b
        - pattern: yaml.load($STREAM)
          inside: {kind: module, stopBy: end, regex: '(?m)^\s*import yaml\b'}
    examples:
      match:
        - yaml.load(text, Loader=yaml.Loader)
        - "import yaml\nyaml.load(text)"
      no_match:
        - yaml.load(text, Loader=yaml.SafeLoader)
        - "yaml = YAML()\nyaml.load(text)"

  - id: python-unpickle-input
    title: Network data unpickled
    language: [python]
    severity: high
    category: security
    cwe: CWE-502
    rule: Data from an HTTP request is unpickled, which lets its sender run code.
    help: A pickle names the functions to call while it loads. Exchange JSON instead.
    keywords: [pickle.load, marshal.load, dill.load]
    exclude: *tests
    pattern:
      kind: call
      regex: (?s)^(pickle|marshal|dill)\.loads?\(.*\brequest\.(args|form|values|data|get_data|body|files|stream|GET|POST|FILES|COOKIES|cookies)\b
    examples:
      match:
        - pickle.loads(base64.b64decode(request.cookies["cart"]))
      no_match:
        - pickle.loads(pickle.dumps(request))

  - id: python-tls-unverified
    title: TLS certificate not checked
    language: [python]
    severity: medium
    category: security
    cwe: CWE-295
    rule: "`verify=False` accepts any certificate, so the connection can be intercepted."
    help: Leave verification on. For a private authority, pass the path of its certificate as `verify`.
    keywords: [verify=False]
    exclude: *tests
    pattern:
      kind: keyword_argument
      regex: ^verify=False$
      inside:
        kind: argument_list
        follows: {regex: '(?i)^(requests|httpx)\.|(session|client)\.(get|post|put|patch|delete|head|request)$'}
    examples:
      match:
        - requests.get(url, verify=False)
      no_match:
        - index.rebuild(verify=False)

  - id: python-jwt-unverified
    title: JWT signature not checked
    language: [python]
    severity: medium
    category: security
    cwe: CWE-347
    rule: The token's signature is not checked, so anyone can forge its claims.
    help: Decode with the key and a fixed list of algorithms before trusting any claim.
    keywords: [jwt.decode(]
    exclude: *tests
    pattern:
      kind: call
      regex: (?s)^jwt\.decode\(.*(verify_signature["']:\s*False|\bverify=False|algorithms=\[[^\]]*["']none["'])
    examples:
      match:
        - 'jwt.decode(token, options={"verify_signature": False})'
      no_match:
        - jwt.decode(token, key, algorithms=["HS256"])

  - id: python-mutable-default
    title: Default argument that is changed
    language: [python]
    severity: medium
    category: bug
    rule: This default is created once and the function changes it, so data leaks from call to call.
    help: Default to `None` and create the list, set or dictionary inside the function.
    keywords: ["=[]", "={}", =set(), "= [],", "= [])", "= {},", "= {})", "= set(),", "= set())"]
    only_if: 'def \w+(?:\[[^(\n]{0,200}\])? ?\((?:(?!\):\r?\n|def \w+ ?[(\[])[\s\S]){0,4000}?= ?(?:\[\]|\{\}|set\(\))'
    pattern:
      any: [{kind: default_parameter}, {kind: typed_default_parameter}]
      all:
        - has: {field: value, regex: '^(\[\]|\{\}|set\(\))$'}
        - has: {field: name, pattern: $NAME, not: {regex: ^_|cache|memo}}
        - inside:
            kind: parameters
            precedes:
              stopBy: end
              kind: block
              not: {has: {stopBy: end, kind: assignment, has: {field: left, pattern: $NAME}}}
              has:
                stopBy: end
                any:
                  - kind: attribute
                    regex: \.(append|extend|insert|add|update|setdefault)$
                    has: {field: object, pattern: $NAME}
                  - pattern: $NAME[$KEY] = $VALUE
    examples:
      match:
        - "def add(item, items=[]):\n    items.append(item)\n    return items"
        - "def tag(key, tags: dict = {}):\n    tags[key] = 1"
      no_match:
        - "def total(items=[]):\n    return sum(items)"
        - "def add(item, items=[]):\n    items = list(items)\n    items.append(item)"

  - id: python-assert-tuple
    title: Assertion that cannot fail
    language: [python]
    severity: medium
    category: bug
    cwe: CWE-571
    rule: The parentheses make a tuple, which is always true, so this assertion checks nothing.
    help: Write `assert condition, message` with no parentheses around the pair.
    keywords: [assert (, assert(]
    pattern:
      kind: assert_statement
      has: {kind: tuple, nthChild: 1, regex: ","}
    # Only a condition and a message: any other pair may be meant as a comparison.
    fix_regex: ^assert ?\(\s*((?:[^,:#()\n]|\([^()\n]*\))++),\s*(f?"[^"\n]*"|f?'[^'\n]*'),?\s*\)$
    fix: assert $1, $2
    examples:
      match:
        - assert (total > 0, "empty order")
        - "assert (\n    isinstance(n, int),\n    f'{n} is no number',\n)"
        - assert (total, expected)
      fixed:
        - assert total > 0, "empty order"
        - assert isinstance(n, int), f'{n} is no number'
        - assert (total, expected)
      no_match:
        - assert (x, y) == (1, 2)
        - assert (total > 0), "empty order"

  - id: python-is-literal
    title: Identity test against a literal
    language: [python]
    severity: medium
    category: bug
    cwe: CWE-597
    rule: "`is` compares identity, so an equal string or number may still fail this test."
    help: Compare values with `==` or `!=`.
    keywords: [' is "', " is '", ' is not "', " is not '", " is 0", " is 1", " is not 0", " is not 1", " is []"]
    only_if: ' is (?:not )?(?:"[^"\n]*"|''[^''\n]*''|[\d.]+|\[\])(?:[:)\],]|\r?\n|$| (?:and|or|if|else|for)\b|  ?#)'
    pattern:
      kind: comparison_operator
      has:
        regex: ^is(\s+not)?$
        precedes: {regex: '^(["''0-9]|\[\]$)', any: [{kind: string}, {kind: integer}, {kind: list}]}
    # Not for numbers, since `False == 0` and `1.0 == 1`.
    fix_regex: (?<=^[\w.()\[\]]+ )is(?= ["'])
    fix: ==
    examples:
      match:
        - done = state is "done"
        - some = count is not 0
      fixed:
        - done = state == "done"
        - some = count is not 0
      no_match:
        - done = state is None
        - same = "a" is state_of("is 0")

  - id: python-except-or
    title: Exceptions joined with or
    language: [python]
    severity: medium
    category: bug
    cwe: CWE-480
    rule: "`except A or B` catches only one of the two."
    help: "The expression yields a single class. List them in a tuple: `except (A, B)`."
    keywords: ["Error or ", "Exception or ", "Error and "]
    pattern:
      kind: except_clause
      regex: ^except\s*\(?[\w.]+\s+(or|and)\s+[\w.]+(Error|Exception)\b
    fix_regex: ^except\s*(\()?([\w.]+) or ([\w.]+)(?(1)\))(?=:| as )
    fix: except ($2, $3)
    examples:
      match:
        - "try:\n    load()\nexcept KeyError or IndexError:\n    pass"
        - "try:\n    load()\nexcept (KeyError or re.PatternError) as error:\n    pass"
      fixed:
        - "try:\n    load()\nexcept (KeyError, IndexError):\n    pass"
        - "try:\n    load()\nexcept (KeyError, re.PatternError) as error:\n    pass"
      no_match:
        - "try:\n    load()\nexcept (KeyError, IndexError):\n    pass"

  - id: python-exception-not-raised
    title: Exception created but not raised
    language: [python]
    severity: medium
    category: bug
    cwe: CWE-390
    rule: The exception is created and dropped, so the code carries on as if nothing were wrong.
    help: Put `raise` in front of it.
    keywords: ["  ValueError(", "  TypeError(", "  RuntimeError(", "  KeyError(", "  NotImplementedError(", "  PermissionError(", "  Exception("]
    exclude: *tests
    pattern:
      kind: expression_statement
      regex: ^((Value|Type|Runtime|Key|NotImplemented|Permission)Error|Exception)\(
      has: {kind: call, has: {field: function, kind: identifier}}
    fix: raise $0
    examples:
      match:
        - "if size < 0:\n    ValueError('negative size')"
      fixed:
        - "if size < 0:\n    raise ValueError('negative size')"
      no_match:
        - "if size < 0:\n    raise ValueError('negative size')"

  - id: python-blocking-sleep
    title: Blocking sleep in a coroutine
    language: [python]
    severity: medium
    category: performance
    rule: "`time.sleep` in a coroutine stops every task on the event loop."
    help: Use `await asyncio.sleep(...)`.
    keywords: [time.sleep(]
    exclude: *tests
    pattern:
      pattern: time.sleep($$$)
      inside:
        kind: function_definition
        regex: ^async\b
        stopBy: {any: [{kind: function_definition}, {kind: lambda}]}
    examples:
      match:
        - "async def poll():\n    time.sleep(1)"
      no_match:
        - "async def poll():\n    def wait():\n        time.sleep(1)\n    await to_thread(wait)"

  - id: python-mktemp
    title: Temporary name open to a race
    language: [python]
    severity: medium
    category: security
    cwe: CWE-377
    rule: "`tempfile.mktemp` only picks a name, which another process can take first."
    help: Use `NamedTemporaryFile`, `mkstemp` or `TemporaryDirectory`, which create it safely.
    keywords: [tempfile.mktemp(]
    exclude: *tests
    pattern: tempfile.mktemp($$$)
    examples:
      match:
        - path = tempfile.mktemp()
      no_match:
        - handle, path = tempfile.mkstemp()

  - id: python-template-injection
    title: Template built from a variable
    language: [python]
    severity: medium
    category: security
    cwe: CWE-1336
    rule: A value becomes part of the template's source, where `{{ ... }}` runs code.
    help: Keep the template constant and pass the value as a keyword argument.
    keywords: [render_template_string(]
    exclude: *tests
    pattern:
      kind: call
      regex: ^(flask\.)?render_template_string\(
      has:
        field: arguments
        has:
          nthChild: 1
          any:
            - {kind: string, has: {kind: interpolation}}
            - {kind: binary_operator, has: {field: right, regex: '^\(?[a-z]'}}
            - regex: ^request\.|["']\.format\(
    examples:
      match:
        - render_template_string(f"<h1>{name}</h1>")
      no_match:
        - render_template_string("<h1>{{ name }}</h1>", name=name)
