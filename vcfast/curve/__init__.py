"""The result of a sweep: its record, the statistics computed from it, and its file format."""

from vcfast.curve.curve import Curve, load

__all__ = ["Curve", "load"]
