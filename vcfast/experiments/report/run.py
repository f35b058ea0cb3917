"""Write a stored run's report again."""

import argparse

from vcfast.curve import storage
from vcfast.experiments.folders import Folder
from vcfast.experiments.publish import publish
from vcfast.experiments.registry import EXPERIMENTS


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
        publish(folder, manifest, records, delta, figure_format)
