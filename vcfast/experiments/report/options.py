"""The options of `vcfast report`."""

import argparse
from pathlib import Path

from vcfast.experiments import arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's options."""
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the folder that the run wrote")
    arguments.add_report_arguments(parser, None, None)
