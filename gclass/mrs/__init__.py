"""The mathematics of ¹H MR spectra of the brain, from a scanner's signal to a phased spectrum."""

from gclass.mrs.grid import rephase

__all__ = ["rephase"]
