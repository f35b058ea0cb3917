"""A released import path. Nothing in the package uses it."""

from vcfast.curve.replay import Replay

__all__ = ["Replay"]
