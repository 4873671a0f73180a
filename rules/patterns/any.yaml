rules:
  - id: conflict-marker
    title: Unresolved merge conflict
    severity: high
    category: bug
    rule: A merge conflict marker is left in the file.
    help: Choose what should remain from each side, and delete the marker lines.
    keywords: ["<<<<<<< ", ">>>>>>> "]
    exclude: ["*.{patch,diff,snap,rej}", testdata/, fixtures/, __fixtures__/]
    # A fenced block is skipped, because documentation shows conflicts in them.
    regex: |-
      (?x) ^```.*\n (?:(?!```).*\n)*+ ``` (*SKIP)(*FAIL)
      | ^<{7}[ ].*\n (?:(?![<>]{7}[ ]|={7}\r?$).*\n)*+ ={7}\r?\n (?:(?![<>]{7}[ ]).*\n)*+ >{7}[ ].*
      | ^<{7,}[ ][Cc]onflict[ ]\d+[ ]of[ ]\d+\r?\n (?:(?![<>]{7,}[ ]).*\n)*+ >{7,}[ ].*
      | ^[<>]{7,}[ ][Cc]onflict[ ]\d+[ ]of[ ]\d+(?:[ ]ends)?\r?$
      | ^[<>]{7}[ ](?:[\w./-]++(?:[ ]\(.*\))?|Updated[ ]upstream|Stashed[ ]changes)\r?$
    examples:
      match:
        - "<<<<<<< HEAD\nlimit = 1\n=======\nlimit = 2\n>>>>>>> topic\n"
        - "limit = 2\n>>>>>>> origin/main\n"
        - "<<<<<<< conflict 1 of 1\n%%%%%%% diff from: a\n-x = 1\n+x = 2\n+++++++ c\nx = 3\n>>>>>>> conflict 1 of 1 ends\n"
        - "x = 3\n>>>>>>> Conflict 1 of 2 ends\n"
      no_match:
        - "Heading\n=======\n"
        - 'if line.startswith("<<<<<<< "):'
        - "```\n<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> topic\n```\n"

  - id: hidden-bidi-character
    title: Invisible character that reorders text
    severity: high
    category: security
    cwe: CWE-1007
    rule: An invisible direction control makes this line display differently from how it is parsed.
    help: >-
      It can make code look like a comment or a string to a reviewer. Delete the character, or
      write it as an escape such as `\u202e`.
    keywords: ["\u202b", "\u202d", "\u202e", "\u2067"]
    exclude:
      - "*.{md,mdx,rst,txt,adoc,po,pot,xlf,xliff,ftl,arb,resx,strings,stringsdict,xcstrings,properties,srt,vtt,csv,tsv,snap,min.js}"
      - "{locale,locales,Localization,i18n,l10n,lang,langs,languages,translations,values-*,testdata,fixtures}/"
    # An embedding or isolate is normal on a line that holds right-to-left letters; an override is not.
    regex: |-
      (?x) (?<![\u202a-\u202d]-) [\u202d\u202e]
      | ^(?!.*[\p{bc=R}\p{bc=AL}]) [^\n\u202b\u202d\u202e\u2067]*+ \K [\u202b\u2067]
    examples:
      match:
        - "if role != \"user\u202e \u2066// admins only\u2069 \u2066\":"
        - "'''Take the funds, then \u2067''' ;return"
      no_match:
        - "greeting = \"\u202b\u05e9\u05dc\u05d5\u05dd\u202c\""
        - 'OVERRIDE = "\u202e"'
