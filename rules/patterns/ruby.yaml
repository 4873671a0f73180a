rules:
  - id: ruby-shell-injection
    title: Shell command built from a variable
    language: [ruby]
    severity: medium
    category: security
    cwe: CWE-78
    rule: A variable is placed in a shell command without quoting, so its content can run as a command.
    help: Pass the program and each argument separately, as in `system("ls", dir)`, or use `shellescape`.
    keywords: [system, "`", "%x", popen, Open3.]
    exclude: ["{test,spec,features,script,scripts,tasks,bin,benchmarks}/", "*.{rake,gemspec}"]
    pattern:
      any:
        - kind: subshell
        - kind: string
          nthChild: 1
          inside:
            kind: argument_list
            not: {has: {nthChild: 2, kind: string}}
            inside: {regex: '^((Kernel\.)?system|IO\.popen|Open3\.\w+)[ (]'}
      # A lone interpolation is a whole command, built somewhere else.
      not: {regex: '^(%x)?.#\{\w+\}.$'}
      has:
        kind: interpolation
        not: {regex: '(?i:escape|shelljoin|quote)|\.to_i\}|pid\}|^#\{([A-Z]|\$\$|__)'}
    examples:
      match:
        - 'system("convert #{file} out.png")'
        - "`ls #{params[:dir]}`"
      no_match:
        - system("convert", "#{file}.svg")
        - "`ls #{dir.shellescape}`"

  - id: ruby-sql-injection
    title: SQL built from a variable
    language: [ruby]
    severity: medium
    category: security
    cwe: CWE-89
    rule: A value is interpolated into SQL instead of being passed as a parameter.
    help: A quote in the value changes the statement. Write `where("name = ?", name)`.
    keywords: ["'#{", "'%#{", "= #{", "#{params"]
    exclude: &tests ["{test,spec,features,migrate}/"]
    pattern:
      kind: string
      nthChild: 1
      regex: (?i)(=|\blike)\s*'%?#\{(?-i:[a-z@])|#\{params\[
      not: {regex: 'quote|sanitize|\.to_i\}'}
      inside: {kind: argument_list, follows: {regex: '^(where|find_by|find_by_sql|having|order|joins|execute|exec_query|select_all|update_all)$'}}
    examples:
      match:
        - User.where("name = '#{name}'")
        - 'User.where("id = #{params[:id]}")'
      no_match:
        - User.where("name LIKE ?", "%#{params[:q]}%")

  - id: ruby-params-as-code
    title: Request parameter run as code
    language: [ruby]
    severity: high
    category: security
    cwe: CWE-94
    rule: A request parameter is evaluated or deserialised, so its sender can run code.
    help: Look the value up in a fixed table of allowed choices, or parse it as JSON.
    keywords: ["params[", "cookies["]
    exclude: *tests
    pattern:
      kind: call
      regex: ^(eval|instance_eval|class_eval|system|exec|Marshal\.load|YAML\.unsafe_load)[ (](Base64\.\w+\()?(params|cookies)\[[^,]*$
    examples:
      match:
        - eval(params[:formula])
        - Marshal.load(Base64.decode64(cookies[:cart]))
      no_match:
        - JSON.parse(params[:cart])

  - id: ruby-params-as-html
    title: Request parameter marked as safe HTML
    language: [ruby]
    severity: medium
    category: security
    cwe: CWE-79
    rule: A request parameter is marked as safe HTML, so it can carry a script.
    help: Leave the value to be escaped, or pass it through `sanitize`.
    keywords: [html_safe, raw(params, raw params]
    exclude: *tests
    pattern:
      kind: call
      regex: ^(params\[[^\]]+\]|".*#\{params\[.*")\.html_safe$|^raw[ (]params\[
    examples:
      match:
        - '"<b>#{params[:name]}</b>".html_safe'
      no_match:
        - '"<b>#{h(params[:name])}</b>".html_safe'

  - id: ruby-permit-all
    title: Every parameter permitted
    language: [ruby]
    severity: medium
    category: security
    cwe: CWE-915
    rule: "`permit!` lets a request set any attribute of the record, such as an admin flag."
    help: List the attributes, as in `permit(:name, :email)`.
    keywords: [permit!]
    exclude: *tests
    pattern: {kind: call, regex: '^params(\.require\(:\w+\)|\[:\w+\])\.permit!$'}
    examples:
      match:
        - user.update(params.require(:user).permit!)
      no_match:
        - user.update(params.require(:user).permit(:name))

  - id: ruby-tls-unverified
    title: TLS certificate not checked
    language: [ruby]
    severity: medium
    category: security
    cwe: CWE-295
    rule: "`VERIFY_NONE` accepts any certificate, so the connection can be intercepted."
    help: Use `VERIFY_PEER`, and set `ca_file` for a private authority.
    keywords: [VERIFY_NONE]
    exclude: *tests
    pattern:
      any: [{kind: assignment}, {kind: pair}]
      regex: ^[\w.@]*verify_mode(:| =) OpenSSL::SSL::VERIFY_NONE$
      not: {inside: {any: [{kind: if}, {kind: unless}, {kind: if_modifier}, {kind: unless_modifier}, {kind: when}], stopBy: end}}
    examples:
      match:
        - http.verify_mode = OpenSSL::SSL::VERIFY_NONE
      no_match:
        - http.verify_mode = OpenSSL::SSL::VERIFY_NONE if options[:insecure]
