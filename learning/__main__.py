from learning.cli.main import main

main()
