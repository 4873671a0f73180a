from reviewlint.cli.main import main

main()
