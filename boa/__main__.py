from boa.cli.main import main

main()
