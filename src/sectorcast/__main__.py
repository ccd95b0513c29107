from sectorcast.cli import main

main()
