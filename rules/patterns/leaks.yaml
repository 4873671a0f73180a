# The shapes themselves are in reviewlint/core/secrets/, because masking does not depend on rules.
# `<+>` in an example is removed before it runs, so that this file holds nothing like a credential.
rules:
  - id: secret-private-key
    title: Private key in the repository
    secret: private-key
    severity: critical
    category: security
    cwe: CWE-321
    rule: A private key is committed.
    help: >-
      Everyone who can read the repository or its history can use this key. Replace the key, and
      load the new one from a secret store.
    # Test directories and test files by each ecosystem's convention. Other words prove nothing.
    exclude: &fixtures
      - "{test,tests,Test,Tests,__tests__,__mocks__,spec,e2e,*[-_.]tests,*Tests,*.Test}/"
      - "{testdata,TestData,test[-_]{data,certs,keys,resources},fixtures,*[-_]fixtures,__fixtures__}/"
      - "{/t,**/src/{it,*Test,testFixtures},cypress,playwright,{unit,integration,e2e}[-_]test}/"
      - "{test_*.{py,rb,c,cpp,sh},conftest.py,tests.{py,rs},*_spec.{rb,lua}}"
      - "{.env.{test,testing},test.env}"
      - "*_{test,tests,unittest}.{go,py,rb,rs,c,cc,cpp,exs,dart,ts,js,sh}"
      - "*.{test,spec}.{js,jsx,mjs,cjs,ts,tsx,mts,cts}"
      - "*{Test,Tests}.{java,kt,scala,groovy,cs,php,swift,m}"
      - "!**/src/main/**"
    examples:
      match:
        - "-----BEGIN RSA PRIVATE<+> KEY-----\nMIIEowIBAAKCAQEAq7BFUpkGp3LQmlQ9\n"
      no_match:
        - 'if line == "-----BEGIN RSA PRIVATE KEY-----":'
        - "-----BEGIN PUBLIC KEY-----\nMIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8A\n"

  - id: secret-sample-private-key
    title: Private key among tests
    secret: private-key
    path: *fixtures
    severity: low
    category: security
    cwe: CWE-321
    rule: A private key is committed among tests.
    help: >-
      That is harmless only if it was made for this purpose and nothing real trusts it. Otherwise
      replace the key. Generating one when the test starts avoids the question.
    examples:
      match:
        - "-----BEGIN PRIVATE<+> KEY-----\nMIIEowIBAAKCAQEAq7BFUpkGp3LQmlQ9\n"
      no_match:
        - "-----BEGIN PRIVATE<+> KEY-----\nMIIEowIBAAKCAQEA...\n"

  - id: secret-token
    title: Access token in the repository
    secret: token
    # Firebase's client configuration holds a Google API key that is meant to be public.
    exclude: [google-services.json, GoogleService-Info.plist]
    severity: critical
    category: security
    cwe: CWE-798
    rule: "A credential is committed: {secret}."
    help: >-
      The value has the shape of a token that a known service issues. Revoke it, since it stays in
      git history, and read the new one from the environment or a secret store.
    examples:
      match:
        - 'TOKEN = "gh<+>p_7Fq2LmX9cR4tVb8NzK1sWd6YhJ3uPe5AoG0i"'
      no_match:
        - 'TOKEN = "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"'
        - 'TOKEN = os.environ["GITHUB_TOKEN"]'

  - id: secret-file-credential
    title: Credential in a committed secrets file
    secret: secret-file
    exclude: *fixtures
    severity: high
    category: security
    cwe: CWE-538
    rule: A file meant for secrets is committed with a credential in it.
    help: >-
      Files such as .env belong in .gitignore. Change the credential, and commit a template such
      as .env.example with empty values instead.
    examples:
      match:
        - "DB_PASS<+>WORD=blue-heron-rises"
      no_match:
        - "DB_PASSWORD=${DB_PASSWORD}"
        - "LOG_LEVEL=debug"
        - "SESSION_STORAGE_KEY=myapp"

  - id: secret-sample-file-credential
    title: Credential in a secrets file among tests
    secret: secret-file
    path: *fixtures
    severity: low
    category: security
    cwe: CWE-538
    rule: A secrets file among tests is committed with a credential in it.
    help: That is harmless only if the value is made up. Otherwise change the credential.
    examples:
      match:
        - "DB_PASS<+>WORD=blue-heron-rises"
      no_match:
        - "DB_PASSWORD=changeme"

  - id: secret-url-password
    title: Password in a URL
    secret: url-password
    exclude: *fixtures
    severity: high
    category: security
    cwe: CWE-798
    rule: This URL holds what looks like a real password.
    help: >-
      The password is random and the host is not a local or reserved one. Change the password, and
      add the new one to the URL from the environment at run time.
    examples:
      match:
        - 'DSN = "postgres:<+>//app:r8Kq2vXw9Lz4@db.internal/app"'
      no_match:
        - 'DSN = "postgres://user:password@localhost/app"'
        - 'DSN = "postgres:<+>//app:r8Kq2vXw9Lz4@localhost/app"'

  - id: secret-assignment
    title: Credential written into source
    secret: assignment
    exclude: *fixtures
    severity: medium
    category: security
    cwe: CWE-798
    rule: A name that suggests a credential is given a random-looking value.
    help: If the value is real, change it and read it from the environment or a secret store.
    examples:
      match:
        - 'api_k<+>ey = "q8Zr2Lx7Vt4Nw9Kb3Hs6"'
      no_match:
        - 'api_key = settings.API_KEY'
        - 'password_field = "new_password1"'
