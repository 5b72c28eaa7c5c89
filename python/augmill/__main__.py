from augmill_command import main

main()
