"""Redraw a finished run from its stored curves, without fitting again."""

import argparse
from pathlib import Path

from vcfast import storage
from vcfast.experiments import options
from vcfast.experiments.folders import Folder
from vcfast.experiments.publish import publish
from vcfast.experiments.registry import EXPERIMENTS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's options."""
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the folder that the run wrote")
    options.add_report_arguments(parser, None, None)


def run(args: argparse.Namespace) -> None:
    """Read every curve before any file is replaced."""
    folder = Folder(args.folder)
    folder.read()
    with folder.held():
        manifest = folder.read()
        if manifest["command"] not in EXPERIMENTS:
            raise ValueError(f"{folder.path} is from a command that this vcfast lacks: upgrade it")
        if set(manifest["titles"]) - set(manifest["finished"]):
            raise ValueError(
                f"the run in {folder.path} is not finished: repeat `{manifest['line']}` with "
                "--resume and --out"
            )
        records = [storage.read(folder.curve(name)) for name in manifest["titles"]]
        delta, figure_format = (
            args.delta or manifest["options"]["delta"],
            args.format or manifest["format"],
        )
        publish(EXPERIMENTS[manifest["command"]], folder, manifest, records, delta, figure_format)
