from tenkame.cli import main

main()
