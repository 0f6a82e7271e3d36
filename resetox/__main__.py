from resetox.cli import main

main()
