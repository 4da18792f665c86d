from retrobench._cli import main

main()
