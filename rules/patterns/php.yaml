rules:
  - id: php-request-in-shell
    title: Request data in a shell command
    language: [php]
    severity: high
    category: security
    cwe: CWE-78
    rule: Request data reaches a shell, so its sender can run commands on the server.
    help: Wrap the value in `escapeshellarg`, or give `proc_open` an array.
    keywords: &request [$_GET, $_POST, $_REQUEST, $_COOKIE]
    exclude: &tests ["{test,tests,Tests,fixtures}/"]
    pattern:
      any:
        - {kind: shell_command_expression, matches: request}
        - kind: function_call_expression
          regex: ^\\?(system|exec|shell_exec|passthru|popen|proc_open)\s*\(
          has: {field: arguments, has: {nthChild: 1, matches: request}}
    utils: &utils
      # Request data as it arrived: any call or cast on the way may have cleaned it.
      request:
        any:
          - {kind: subscript_expression, regex: '^\$_(GET|POST|REQUEST|COOKIE)\['}
          - all:
              - any:
                  - kind: argument
                  - kind: encapsed_string
                  - kind: shell_command_expression
                  - kind: parenthesized_expression
                  - {kind: binary_expression, has: {field: operator, regex: '^(\.|\?\?)$'}}
              # The bound keeps the recursion from overflowing the stack on a very long chain.
              - not: {regex: '(?s)(?:[.(?].*?){100}'}
              - has: {matches: request}
    examples:
      match:
        - <?php system("ping " . $_GET['host']);
        - <?php $out = `ping {$_GET['host']}`;
      no_match:
        - <?php system("ping " . escapeshellarg($_GET['host']));

  - id: php-request-in-sql
    title: Request data in SQL
    language: [php]
    severity: high
    category: security
    cwe: CWE-89
    rule: Request data is written into SQL, so its sender can change the statement.
    help: Prepare the statement with `?` placeholders and bind the value.
    keywords: *request
    exclude: *tests
    pattern:
      any: [{kind: binary_expression}, {kind: encapsed_string}]
      regex: (?s)^["']\s*(SELECT\b.*\bFROM|(?i:select \* from|insert\s+into|update \w+ set|delete\s+from))\b
      matches: request
      not: {inside: {kind: binary_expression}}
    utils: *utils
    examples:
      match:
        - <?php $db->query("SELECT * FROM users WHERE id = " . $_GET['id']);
        - <?php $sql = "DELETE FROM users WHERE name = '{$_POST['name']}'";
      no_match:
        - <?php $db->query("SELECT * FROM users WHERE id = " . (int) $_GET['id']);

  - id: php-request-as-code
    title: Request data run as code
    language: [php]
    severity: high
    category: security
    cwe: CWE-94
    rule: Request data is evaluated, included or unserialised, so its sender can run code.
    help: Look the value up in a fixed table of allowed choices, or parse it with `json_decode`.
    keywords: *request
    exclude: *tests
    pattern:
      any:
        - kind: function_call_expression
          regex: ^\\?(eval|unserialize)\s*\(
          not: {regex: allowed_classes}
          has: {field: arguments, has: {nthChild: 1, matches: request}}
        - any: [{kind: include_expression}, {kind: include_once_expression}, {kind: require_expression}, {kind: require_once_expression}]
          has: {matches: request}
    utils: *utils
    examples:
      match:
        - <?php include "pages/" . $_GET['page'];
        - <?php $cart = unserialize($_COOKIE['cart']);
        - <?php eval($_POST['code']);
      no_match:
        - <?php include $pages[$_GET['page']];

  - id: php-request-as-html
    title: Request data echoed unescaped
    language: [php]
    severity: medium
    category: security
    cwe: CWE-79
    rule: Request data is written to the page unescaped, so it can carry a script.
    help: Wrap the value in `htmlspecialchars`.
    keywords: *request
    exclude: *tests
    pattern:
      any:
        - kind: echo_statement
        - kind: print_intrinsic
        - {kind: expression_statement, follows: {regex: '<\?=$'}}
      has: {matches: request}
    utils: *utils
    examples:
      match:
        - <?php echo "Hello " . $_GET['name'];
        - <p><?= $_GET['name'] ?></p>
      no_match:
        - <?php echo "Hello " . htmlspecialchars($_GET['name']);

  - id: php-request-as-path
    title: File path taken from a request
    language: [php]
    severity: medium
    category: security
    cwe: CWE-22
    rule: Request data chooses the file, so `../` or a URL in it reaches other data.
    help: Reduce it with `basename`, or check that its `realpath` stays under the directory.
    keywords: *request
    exclude: *tests
    pattern:
      kind: function_call_expression
      regex: ^\\?(file_(get|put)_contents|readfile|fopen|unlink)\s*\(
      has: {field: arguments, has: {nthChild: 1, matches: request}}
    utils: *utils
    examples:
      match:
        - <?php readfile("uploads/" . $_GET['file']);
      no_match:
        - <?php readfile("uploads/" . basename($_GET['file']));

  - id: php-position-as-boolean
    title: Position 0 taken for not found
    language: [php]
    severity: medium
    category: bug
    cwe: CWE-697
    rule: A match at position 0 loosely equals `false`, so it is treated as no match.
    help: Compare with `=== false` or `!== false`, or use `str_contains`.
    keywords: [") == false", ") != false", ") == FALSE", ") != FALSE"]
    pattern:
      kind: binary_expression
      all:
        - has: {field: left, kind: function_call_expression, regex: '^((mb_)?strr?i?pos|array_search)\('}
        - has: {field: operator, regex: '^[!=]=$'}
        - has: {field: right, regex: (?i)^false$}
    fix_regex: '[!=]=(?=\s*(?i:false)$)'
    fix: $0=
    examples:
      match:
        - <?php if (strpos($path, "..") == false) { serve($path); }
        - <?php if (strpos($path, "==") != FALSE) { deny(); }
      fixed:
        - <?php if (strpos($path, "..") === false) { serve($path); }
        - <?php if (strpos($path, "==") !== FALSE) { deny(); }
      no_match:
        - <?php if (strpos($path, "..") === false) { serve($path); }

  - id: php-tls-unverified
    title: TLS certificate not checked
    language: [php]
    severity: medium
    category: security
    cwe: CWE-295
    rule: Any certificate or host name is accepted, so the connection can be intercepted.
    help: Leave verification on, and set `CURLOPT_CAINFO` for a private authority.
    keywords: [CURLOPT_SSL_VERIFY]
    exclude: *tests
    pattern:
      any: [{kind: arguments}, {kind: array_element_initializer}]
      regex: ^(\([^,]+,\s*)?CURLOPT_SSL_VERIFY(PEER|HOST)\s*(,|=>)\s*(?i:false|0)\s*\)?$
      not: {inside: {kind: if_statement, stopBy: end}}
    examples:
      match:
        - <?php curl_setopt($curl, CURLOPT_SSL_VERIFYPEER, false);
      no_match:
        - <?php curl_setopt($curl, CURLOPT_SSL_VERIFYHOST, 2);
