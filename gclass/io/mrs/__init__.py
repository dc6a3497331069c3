"""MR spectra from scanner files and complex tables, prepared as they are read.

Readers take only a few numbers from a header, and no message quotes one, so nothing that
identifies a patient leaves this package.
"""

from gclass.io.mrs.complex_table import from_complex
from gclass.io.mrs.files import read_spectra
from gclass.io.mrs.formats import claims

__all__ = ["claims", "from_complex", "read_spectra"]
