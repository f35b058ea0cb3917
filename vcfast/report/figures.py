"""Render pictures as image files, in parallel, since this is the slowest part of a short run."""

import gc
import io
import multiprocessing
import os
import sys
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import partial

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import offset_copy
from PIL import Image

from vcfast._utils import machine
from vcfast.plotting import style
from vcfast.report.page import Picture

# The layout, in inches. Fixed margins save the second drawing that a layout engine needs.
_WIDTH = 5.8  #: of the whole figure
_LEFT = 0.95  #: the margin for the y axis's ticks and label
_RIGHT = 0.2  #: the right margin
_TOP = 0.38  #: the margin for the title
_PLOT = 2.9  #: the height of the axes
_AXIS = 0.68  #: the height between the axes and the legend, for the x axis's ticks and label
_LEGEND_ROW = 0.2  #: the height of each row of the legend
#: The letters that fit across the figure in a legend of two columns.
_LEGEND_LETTERS = 62

#: In a forked worker, the pictures and formats that it got from its parent without pickling.
_inherited: list[tuple[Picture, str]] = []


def draw_all(pictures: Sequence[Picture], figure_format: str, cores: int) -> list[dict[str, bytes]]:
    """Return each picture's file contents by extension: PNG, and `figure_format`."""
    tasks = [(picture, figure_format) for picture in pictures]
    cores = min(cores, len(tasks) // 3)
    # Only a forked process starts with Matplotlib loaded, and only Linux forks safely.
    if cores < 2 or sys.platform != "linux" or not machine.may_start_processes():
        return [_draw(*task) for task in tasks]
    fork = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(cores, fork, partial(_inherit, tasks, os.getpid()))
    try:
        return list(pool.map(_draw_inherited, range(len(tasks))))
    except BrokenExecutor:
        raise BrokenExecutor("a process that draws figures died; the curves are stored") from None
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _inherit(tasks: list[tuple[Picture, str]], parent: int) -> None:
    machine.follow(parent)
    _inherited[:] = tasks
    gc.freeze()  # or each collection would walk, and so copy, the parent's objects


def _draw_inherited(index: int) -> dict[str, bytes]:
    return _draw(*_inherited[index])


def _draw(picture: Picture, figure_format: str) -> dict[str, bytes]:
    # Journals refuse the default Type 3 fonts. Hinting takes an eighth of the time, for nothing
    # that shows at this resolution.
    with matplotlib.rc_context({"pdf.fonttype": 42, "text.hinting": "no_hinting"}):
        figure = Figure(dpi=150)
        ax = figure.add_axes((0, 0, 1, 1))
        picture.draw(ax)
        ax.set_title(
            picture.title, fontsize=min(11, 640 / len(picture.title)), y=1.01, parse_math=False
        )
        _lay_out(figure, ax)
        files = {"png": _as_png(figure)}
        if figure_format != "png":
            figure.savefig(buffer := io.BytesIO(), format=figure_format)
            files[figure_format] = buffer.getvalue()
    return files


def _as_png(figure: Figure) -> bytes:
    """Return it without transparency, which `savefig` would spend much time and space on."""
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    image = Image.frombytes("RGBA", size, pixels).convert("RGB")
    image.save(buffer := io.BytesIO(), "png", compress_level=1, dpi=(figure.dpi, figure.dpi))
    return buffer.getvalue()


def _lay_out(figure: Figure, ax: Axes) -> None:
    """Put the legend under the axes, in a figure just high enough for it."""
    labels = ax.get_legend_handles_labels()[1]
    half = -(-len(labels) // 2)
    widths = (max(map(len, column), default=0) for column in (labels[:half], labels[half:]))
    columns = 1 if sum(widths) > _LEGEND_LETTERS else 2
    bottom = _AXIS + _LEGEND_ROW * -(-len(labels) // columns)
    figure.set_size_inches(_WIDTH, height := bottom + _PLOT + _TOP)
    ax.set_position(
        (_LEFT / _WIDTH, bottom / height, 1 - (_LEFT + _RIGHT) / _WIDTH, _PLOT / height)
    )
    if labels:
        below = (0.43, -0.18)
        style.legend(ax, frameon=False, ncols=columns, loc="upper center", bbox_to_anchor=below)
    ax.xaxis.set_label_coords(0.5, -0.11)
    beside = offset_copy(ax.transAxes, figure, x=-0.45 if ax.get_box_aspect() else 0.2 - _LEFT)
    ax.yaxis.set_label_coords(0, 0.5, beside)
