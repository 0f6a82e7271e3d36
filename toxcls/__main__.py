from toxcls.cli import main

main()
