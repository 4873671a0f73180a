rules:
  - id: javascript-shell-injection
    title: Shell command built from a variable
    language: &languages [javascript, typescript, tsx]
    severity: medium
    category: security
    cwe: CWE-78
    rule: A variable is placed in a shell command without quoting, so its content can run as a command.
    help: Use `execFile` or `spawn` with an array of arguments, which no shell interprets.
    keywords: [child_process]
    # Build scripts mostly join values that their own author chose.
    exclude: ["{test,tests,__tests__,spec,e2e,fixtures,scripts,bin,build}/", "*.{test,spec,config}.*"]
    pattern:
      kind: call_expression
      all:
        - has: &exec {field: function, regex: '^((cp|child_?[pP]rocess|require\(.(node:)?child_process.\))\.)?exec(Sync|Async)?$'}
        - has:
            field: arguments
            has:
              nthChild: 1
              any:
                - kind: template_string
                  has: {kind: template_substitution, has: {matches: unquoted}}
                - {kind: binary_expression, matches: unquoted}
              not: &request {regex: '\b(req|request|ctx)\.(query|params|body|headers|cookies)\b'}
    utils:
      unquoted:
        any:
          - any: [{kind: identifier}, {kind: member_expression}, {kind: subscript_expression}]
            not: {regex: '(^|\.)([A-Z][A-Z0-9_]+|__dirname|execPath|pid)$|(?i:quoted|escaped)'}
          # The bound keeps the recursion from overflowing the stack on a very long chain.
          - kind: binary_expression
            all:
              - has: {field: operator, regex: ^\+$}
              - not: {regex: '(?:\+[\s\S]*?){64}'}
              - has: {matches: unquoted}
    examples:
      match:
        - "const { exec } = require('child_process');\nexec(`convert ${file} out.png`);"
        - "import cp from 'child_process';\ncp.execSync('ls ' + dir);"
      no_match:
        - "import cp from 'child_process';\ncp.execFile('ls', [`${dir}/`]);"
        - "import 'child_process';\npattern.exec(`${line}`);"
        - "import 'child_process';\nexec(`ls ${quote(dir)}`);"

  - id: javascript-request-in-shell
    title: Request data in a shell command
    language: *languages
    severity: high
    category: security
    cwe: CWE-78
    rule: Request data reaches a shell, so its sender can run commands on the server.
    help: Use `execFile` or `spawn` with an array of arguments, which no shell interprets.
    keywords: [child_process]
    pattern:
      kind: call_expression
      all:
        - has: *exec
        - has: {field: arguments, has: {nthChild: 1, all: [*request], not: {regex: '(?i)quote|escape|parseInt|Number\('}}}
    examples:
      match:
        - "import { exec } from 'child_process';\nexec('ping ' + req.query.host);"
      no_match:
        - "import { exec } from 'child_process';\nexec('uptime', () => log(req.query.host));"

  - id: javascript-sql-injection
    title: SQL built from a variable
    language: *languages
    severity: medium
    category: security
    cwe: CWE-89
    rule: A value is written into SQL instead of being passed as a parameter.
    help: A quote in the value changes the statement. Use a placeholder such as `?` or `$1`.
    keywords: [WHERE, "INSERT INTO", "select * from", "delete from", "insert into"]
    exclude: &tests ["{test,tests,__tests__,spec,e2e,fixtures}/", "*.{test,spec}.*"]
    pattern:
      any: [{kind: template_string}, {kind: binary_expression}]
      all:
        - regex: (?is)^.\s*(select\b.*\bfrom|insert\s+into|update\b.*\bset|delete\s+from)\b
        - regex: (?i)(=|\blike|\bvalues\s*\()\s*['"]?%?(\$\{|['"]\s*\+\s*)(?-i:[a-z])[\w.]*(\}|\s*\+|$)
      inside:
        any:
          - {kind: arguments, follows: {regex: '(?i)(query|execute|exec|raw|unsafe|prepare|\.all|\.get|\.run)$'}}
          - kind: variable_declarator
    examples:
      match:
        - db.query(`SELECT * FROM users WHERE id = ${id}`)
        - const text = "SELECT * FROM users WHERE name = '" + name + "'";
      no_match:
        - db.query(sql`SELECT * FROM users WHERE id = ${id}`)
        - db.query(`SELECT * FROM ${table} WHERE id = $1`, [id])

  - id: javascript-eval-input
    title: Outside input run as code
    language: *languages
    severity: high
    category: security
    cwe: CWE-95
    rule: Data from a request or the page's URL is run as code.
    help: Whoever supplies the text controls the program. Parse it with `JSON.parse`.
    keywords: [eval(, new Function(, vm.runIn]
    exclude: *tests
    pattern:
      kind: arguments
      follows: {regex: '^(eval|window\.eval|Function|vm\.runIn\w+)$'}
      has:
        stopBy: end
        kind: member_expression
        regex: ^((req|request|ctx)\.(query|params|body|headers|cookies)|((window|document)\.)?location\.(hash|search))$
    examples:
      match:
        - eval(req.body.formula)
        - new Function("return " + location.hash.slice(1))
      no_match:
        - eval("req.body")

  - id: javascript-reflected-html
    title: Outside input written as HTML
    language: *languages
    severity: medium
    category: security
    cwe: CWE-79
    rule: Data from a request or the page's URL becomes HTML unescaped, so it can carry a script.
    help: Escape the value, render it through a template that does, or set `textContent`.
    keywords: [res.send(, res.write(, res.end(, innerHTML, outerHTML, document.write]
    exclude: *tests
    pattern:
      not: {regex: (?i)escape|sanitize|encode}
      any:
        - kind: call_expression
          regex: (?s)^res\.(send|write|end)\(\s*[`'"]\s*<\w.*(\$\{|\+\s*)req\.(query|params|body)\b
        - kind: call_expression
          regex: ^document\.write(ln)?\([^;]*\blocation\.(hash|search|href)\b
        - any: [{kind: assignment_expression}, {kind: augmented_assignment_expression}]
          all:
            - has: {field: left, regex: '\.(inner|outer)HTML$'}
            - has: {field: right, regex: '\blocation\.(hash|search)\b|(?i:params)\.get\('}
    examples:
      match:
        - res.send(`<h1>Hello ${req.query.name}</h1>`)
        - box.innerHTML = params.get("q")
      no_match:
        - res.send(`<h1>Hello ${escape(req.query.name)}</h1>`)
        - box.textContent = location.hash

  - id: javascript-path-traversal
    title: File path taken from a request
    language: *languages
    severity: medium
    category: security
    cwe: CWE-22
    rule: Request data chooses the file, and `../` in it leaves the intended directory.
    help: Resolve the path and check that it stays under the directory, or give `sendFile` a `root`.
    keywords: [req.params, req.query, req.body]
    exclude: *tests
    pattern:
      kind: arguments
      follows: {regex: '^(fs\.(promises\.)?((read|write|append)File|unlink|rm|create(Read|Write)Stream)(Sync)?|res\.(sendFile|download))$'}
      has: {nthChild: 1, regex: '\breq\.(query|params|body)\b'}
      not: {regex: 'basename\(|\broot\b|(?i:sanitize|safe)'}
    examples:
      match:
        - fs.readFile(path.join(dir, req.params.name), done)
      no_match:
        - "res.sendFile(req.params.name, { root: dir })"
        - fs.writeFile(target, req.body, done)

  - id: javascript-tls-unverified
    title: TLS certificate not checked
    language: *languages
    severity: medium
    category: security
    cwe: CWE-295
    rule: Any certificate is accepted, so the connection can be intercepted.
    help: Leave verification on. For a private authority, pass its certificate as `ca`.
    keywords: [rejectUnauthorized, NODE_TLS_REJECT_UNAUTHORIZED]
    exclude: *tests
    pattern:
      any:
        - {kind: pair, regex: '^rejectUnauthorized:\s*false$'}
        - {kind: assignment_expression, regex: '^process\.env\W+NODE_TLS_REJECT_UNAUTHORIZED\W*=\W*0'}
      not: {inside: {any: [{kind: if_statement}, {kind: ternary_expression}], stopBy: end}}
    examples:
      match:
        - "new https.Agent({ rejectUnauthorized: false })"
        - process.env.NODE_TLS_REJECT_UNAUTHORIZED = "0"
      no_match:
        - "if (options.insecure) agent = new https.Agent({ rejectUnauthorized: false })"

  - id: javascript-predictable-secret
    title: Secret made with Math.random
    language: *languages
    severity: medium
    category: security
    cwe: CWE-338
    rule: "`Math.random` is predictable, so this value can be guessed."
    help: Use `crypto.randomUUID`, `crypto.randomBytes` or `crypto.getRandomValues`.
    keywords: [Math.random(]
    exclude: *tests
    pattern:
      any: [{kind: variable_declarator}, {kind: assignment_expression}, {kind: pair}]
      regex: ^[\w.]*(?i:token|secret|password|session_?id|api_?key|\botp)\s*[=:][^;{]*Math\.random\(
    examples:
      match:
        - const resetToken = Math.random().toString(36).slice(2)
      no_match:
        - const delay = Math.random() * 100

  - id: javascript-async-predicate
    title: Async function as a test
    language: *languages
    severity: high
    category: bug
    cwe: CWE-571
    rule: An async function returns a promise, which is always truthy, so every element passes.
    help: Await the results first, with `Promise.all(items.map(...))`, then filter by them.
    keywords: [.filter(async, .some(async, .every(async, .find(async, .findIndex(async]
    exclude: *tests
    pattern:
      kind: call_expression
      all:
        - has: {field: function, regex: '\.(filter|some|every|find|findIndex)$', not: {regex: '(?i)stream|readable'}}
        - has: {field: arguments, regex: ^\(async\b}
      # Streams and promise libraries do take async tests; their result is awaited or chained.
      inside: {any: [{kind: variable_declarator}, {kind: return_statement}, {kind: parenthesized_expression}]}
    examples:
      match:
        - const allowed = users.filter(async (user) => await canRead(user))
      no_match:
        - const found = await source.find(async (row) => await check(row))

  - id: javascript-async-foreach
    title: Async callback to forEach
    language: *languages
    severity: medium
    category: bug
    rule: "`forEach` does not wait for an async callback, so this function goes on before the work ends."
    help: Use `for (const item of items)` with `await`, or `await Promise.all(items.map(...))`.
    keywords: [.forEach(async]
    exclude: *tests
    pattern:
      kind: call_expression
      all:
        - has: {field: function, regex: \.forEach$}
        - has: {field: arguments, regex: '(?s)^\(async\b.*\bawait\b'}
      inside:
        stopBy: &function {any: [{kind: function_declaration}, {kind: function_expression}, {kind: arrow_function}, {kind: method_definition}]}
        all: [*function, {regex: '^(\w+ )*async\b'}]
    examples:
      match:
        - async function saveAll(rows) { rows.forEach(async (row) => { await save(row) }) }
      no_match:
        - function start(jobs) { jobs.forEach(async (job) => { await job() }) }

  - id: javascript-async-effect
    title: Async function as a React effect
    language: *languages
    severity: medium
    category: bug
    rule: React takes an effect's result as its cleanup function, and an async function returns a promise.
    help: Define the async function inside the effect and call it there.
    keywords: [Effect(async]
    pattern: {kind: call_expression, regex: '^(React\.)?use(Layout)?Effect\(async\b', has: {field: function, regex: Effect$}}
    examples:
      match:
        - useEffect(async () => { await load() }, [])
      no_match:
        - useAsyncEffect(async () => { await load() }, [])

  - id: javascript-constant-comparison
    title: Comparison with a fixed result
    language: *languages
    severity: high
    category: bug
    cwe: CWE-570
    rule: Nothing equals `NaN` or a new array or object, so this comparison always gives the same result.
    help: Use `Number.isNaN(value)`, or test `length` or `Object.keys(value).length`.
    keywords: ["== NaN", "!= NaN", "==NaN", "== Number.NaN", "== []", "== {}"]
    exclude: *tests
    pattern:
      kind: binary_expression
      any:
        - all: [{has: {field: operator, regex: '^[!=]==?$'}}, {has: {field: right, regex: '^(Number\.)?NaN$'}}]
        - all: [{has: {field: operator, regex: '^[!=]==$'}}, {has: {field: right, regex: '^(\[\]|\{\})$'}}]
    # A loose comparison may be meant to convert a string first.
    fix_regex: ^([\w$.()\[\]]+)\s*(?:(!)|=)==\s*(?:Number\.)?NaN$
    fix: $2Number.isNaN($1)
    examples:
      match:
        - if (price === NaN) reject()
        - if (items !== []) show()
        - if (parseInt(text) !== NaN) show()
        - if (text == NaN) reject()
      fixed:
        - if (Number.isNaN(price)) reject()
        - if (items !== []) show()
        - if (!Number.isNaN(parseInt(text))) show()
        - if (text == NaN) reject()
      no_match:
        - if (items === [][0]) show()

  - id: javascript-negated-left-operand
    title: Negation before in or instanceof
    language: *languages
    severity: medium
    category: bug
    cwe: CWE-783
    rule: "`!` applies to the left operand alone, so a boolean is tested instead of the value."
    help: Write `!(value instanceof Type)` or `!(key in object)`.
    keywords: [" instanceof ", "' in ", '" in ', "ey in "]
    pattern:
      kind: binary_expression
      all:
        - has: {field: operator, regex: ^(in|instanceof)$}
        - has: {field: left, kind: unary_expression, regex: '^!'}
    fix_regex: (?s)^!([^!].*)
    fix: "!($1)"
    examples:
      match:
        - if (!error instanceof HttpError) throw error
        - if (!"id" in row) skip()
      fixed:
        - if (!(error instanceof HttpError)) throw error
        - if (!("id" in row)) skip()
      no_match:
        - if (!(error instanceof HttpError)) throw error

  - id: javascript-error-not-thrown
    title: Error created but not thrown
    language: *languages
    severity: medium
    category: bug
    cwe: CWE-390
    rule: The error is created and dropped, so the code carries on as if nothing were wrong.
    help: Put `throw` in front of it.
    keywords: ["  new Error(", "\tnew Error(", ") new Error(", "  new TypeError(", "  new RangeError("]
    exclude: *tests
    pattern: {kind: expression_statement, has: {kind: new_expression, regex: '^new (Type|Range)?Error\('}}
    fix: throw $0
    examples:
      match:
        - "if (!user) {\n  new Error('no user');\n}"
      fixed:
        - "if (!user) {\n  throw new Error('no user');\n}"
      no_match:
        - "reject(\n  new Error('no user'),\n);"

  - id: javascript-focused-test
    title: Focused test
    language: *languages
    severity: medium
    category: test
    rule: "`.only` switches off the other tests, so the suite passes without running them."
    help: Remove `.only` before committing.
    keywords: [it.only(, test.only(, describe.only(]
    exclude: [fixtures/]
    pattern: {kind: member_expression, regex: '^(it|test|describe)\.only$', inside: {kind: call_expression, field: function}}
    fix_regex: ^(\w+)\.only$
    fix: $1
    examples:
      match:
        - it.only("adds", () => {})
      fixed:
        - it("adds", () => {})
      no_match:
        - limit.only("admins")
