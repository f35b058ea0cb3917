"""`python -m vcfast.experiments` is the `vcfast` command."""

import sys

from vcfast.cli import main

if __name__ == "__main__":
    sys.exit(main())
