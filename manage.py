#!/usr/bin/env python3
from athena.cli import main

if __name__ == "__main__":
    main()
