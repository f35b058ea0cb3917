"""Run the command line."""

import sys

from vcfast.experiments import main

if __name__ == "__main__":
    sys.exit(main())
