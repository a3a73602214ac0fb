from tenkame._cli import main

main()
