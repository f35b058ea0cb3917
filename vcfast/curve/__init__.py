"""What a sweep gives back: its record, what is computed from that, and its file."""

from vcfast.curve.curve import Curve, load

__all__ = ["Curve", "load"]
