"""Steps that make curves comparable. Each treats one curve at a time, so none can leak."""

from gclass.prepare.preparation import BASELINES, DERIVATIVES, NORMALISATIONS, Preparation
from gclass.prepare.resampling import resample

__all__ = ["BASELINES", "DERIVATIVES", "NORMALISATIONS", "Preparation", "resample"]
