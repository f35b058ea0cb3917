"""Files that released commits wrote, and the programs that made them do so.

Each `of_COMMIT.py` records its folder again when it is run with that commit installed. Never record
with a later one.
"""

from pathlib import Path

FOLDER = Path(__file__).parent
