from kabi.cli import main

main()
