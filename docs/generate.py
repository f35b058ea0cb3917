"""Write the reference of the commands and the bounds from the code.

A page has `<!-- generated: NAME -->` and `<!-- end -->` around the text of the function NAME. That
text is committed, so that it can be read in the repository. Building the site renews it.
"""

import argparse
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from vcfast.bounds import CATALOGUE
from vcfast.bounds.assumptions import ASSUMPTIONS
from vcfast.bounds.notation import SYMBOLS, Family
from vcfast.cli import parser_for
from vcfast.cli.commands import COMMANDS, load

REFERENCE = Path(__file__).parent / "reference"
GENERATED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def option_row(action: argparse.Action) -> tuple[str, str]:
    """Return an option as it is typed, and its help."""
    value = [action.metavar or action.dest.upper()] if action.nargs != 0 else []
    meaning = re.sub(r"--[A-Za-z][a-z-]*", r"`\g<0>`", action.help or "")
    if action.choices:
        meaning += f"; one of {' '.join(f'`{choice}`' for choice in action.choices)}"
    return f"`{' '.join([*action.option_strings, *value])}`", meaning


def commands() -> Iterator[str]:
    """Yield each command's help. A group of options is listed only where it first appears."""
    first_with: dict[str, str] = {}
    for name, summary in COMMANDS.items():
        parser = parser_for(name)
        examples = "\n".join(f"vcfast {name} {line}".strip() for line in load(name).EXAMPLES)
        yield from (f"## `{name}`", summary, f"```text\n{examples}\n```")
        for group in parser._action_groups:
            actions = [action for action in group._group_actions if action.dest != "help"]
            if not actions:
                continue
            title = str(group.title)
            options = table([title, "meaning"], map(option_row, actions))
            first = first_with.setdefault(options, name)
            yield options if first == name else f"For {title}, see [`{first}`](#{first})."


def symbols() -> Iterator[str]:
    """Yield the symbols of the bounds' formulas."""
    yield table(["symbol", "is"], SYMBOLS.items())


def bounds() -> Iterator[str]:
    """Yield each bound of the catalogue, by family."""
    for family in Family:
        yield f"## {family[0].upper()}{family[1:]}"
        for bound in (bound for bound in CATALOGUE.values() if bound.family == family):
            yield f"### `{bound.name}`"
            yield f"**{bound.heading}.** {bound.statement}:"
            yield f"> {bound.notation}"
            arguments = ", ".join(f"`{name}`" for name in bound.arguments)
            yield (
                f"- Conditions: {bound.conditions}.\n- Arguments: {arguments}.\n"
                f"- Source: {bound.source}."
            )


def assumptions() -> Iterator[str]:
    """Yield the assumptions that a bound can state."""
    rows = ((f"`{name}`", need.words, need.caveat) for name, need in ASSUMPTIONS.items())
    yield table(["assumption", "meaning", "caveat where it is unmet"], rows)


def stale_pages() -> dict[Path, str]:
    """Return the new text of each page whose generated parts are out of date."""

    def renew(found: re.Match[str]) -> str:
        return "\n\n".join([found[1].strip(), *globals()[found[2]](), found[3]])

    pages = {path: path.read_text(encoding="utf-8") for path in REFERENCE.glob("*.md")}
    return {path: new for path, old in pages.items() if (new := GENERATED.sub(renew, old)) != old}


def write() -> None:
    """Rewrite the pages that are out of date."""
    for path, text in stale_pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")


def public_names() -> list[str]:
    """Return the full names that the Python reference lists."""
    page = (REFERENCE / "python.md").read_text(encoding="utf-8")
    return [
        f"{module}.{name}"
        for module, block in re.findall(r"currentmodule:: (\S+)\n(.*?)```", page, re.DOTALL)
        for name in re.findall(r"^   ~?([\w.]+)$", block, re.MULTILINE)
    ]
