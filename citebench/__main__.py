from citebench.cli import main

main()
