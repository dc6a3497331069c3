"""Measurement error: its densities, and the mathematics of learning in spite of it."""

from gclass.noise.densities import KINDS, Noise
from gclass.noise.model import NoiseModel
from gclass.noise.projected import ProjectedNoise

__all__ = ["KINDS", "Noise", "NoiseModel", "ProjectedNoise"]
