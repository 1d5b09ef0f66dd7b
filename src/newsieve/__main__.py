from newsieve.cli.main import main

main()
