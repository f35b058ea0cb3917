"""The command `vcfast report`."""

import argparse
from pathlib import Path

from vcfast.cli import commands, options, runs
from vcfast.cli.run_folder import RunFolder

USAGE = "FOLDER [options]"
EXAMPLES = ("results/papers --delta 0.01 --format svg",)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options of `vcfast report`."""
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the folder that the run wrote")
    options.add_report_arguments(parser, None)


def run(args: argparse.Namespace) -> None:
    """Write a finished run's report again. Every curve is read before any file is replaced."""
    folder = RunFolder(args.folder)
    folder.read()
    with folder.locked():
        manifest = folder.read()
        name = manifest["command"]
        command = commands.load(name) if name in commands.COMMANDS else None
        if (study := getattr(command, "STUDY", None)) is None:
            raise ValueError(f"{folder.path} is from a command that this vcfast lacks: upgrade it")
        if set(manifest["titles"]) - set(manifest["finished"]):
            raise ValueError(
                f"the run in {folder.path} is not finished: repeat `{manifest['line']}` with "
                "--resume and --out"
            )
        curves = {name: folder.load_curve(name) for name in manifest["titles"]}
        delta = args.delta or manifest["options"]["delta"]
        runs.publish(folder, study, manifest, curves, delta, args.format or manifest["format"])
