"""python -m shapematch"""

from shapematch.cli import main

if __name__ == "__main__":
    main()
