"""Measurement error: its densities, and the mathematics of learning in spite of it."""

from gclass.noise.densities import KINDS, Noise, NoiseModel

__all__ = ["KINDS", "Noise", "NoiseModel"]
