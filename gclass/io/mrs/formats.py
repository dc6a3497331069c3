"""Which MR format a file is in, by its content where that tells and otherwise by its name."""

import io
import re
from collections.abc import Callable
from pathlib import PurePosixPath

from gclass.errors import InputError
from gclass.io.files import Upload
from gclass.io.mrs.nifti import read_nifti
from gclass.io.mrs.recording import Recording
from gclass.io.mrs.text import read_jmrui, read_lcmodel
from gclass.io.mrs.vendors import RDA_START, read_dicom, read_rda

Reader = Callable[[bytes], list[Recording]]

_BY_SUFFIX: dict[str, Reader] = {
    ".nii": read_nifti,
    ".nii.gz": read_nifti,
    ".rda": read_rda,
    ".ima": read_dicom,
    ".dcm": read_dicom,
}
_TO_CONVERT = {".7": "GE P-file", ".mrui": "binary jMRUI file", ".twix": "Siemens TWIX file"}
_BINARY_TO_CONVERT = {
    ".dat": "Siemens TWIX file",
    ".data": "Philips data/list file",
    ".raw": "Philips raw file",
    "fid": "Bruker or Varian file",
    "ser": "Bruker file",
    "rawdata.job0": "Bruker file",
}


def claims(name: str, content: bytes) -> bool:
    """Whether a file is MR spectroscopy, in a format that is read or that needs converting."""
    return name.lower().endswith((".spar", ".sdat")) or reader_for(name, content) is not None


def reader_for(name: str, content: bytes) -> Reader | None:
    """The reader of a file that stands alone, or None when it is not MR spectroscopy."""
    path = PurePosixPath(name.lower())
    start = content[:4096]
    # Without its zero bytes, the start of a UTF-16 file reads like any other.
    words = start.replace(b"\0", b"")
    if start[128:132] == b"DICM":
        return read_dicom
    if start.startswith(RDA_START):
        return read_rda
    if b"jMRUI Data Textfile" in words:
        return lambda content: read_jmrui(decode(content))
    if re.search(rb"(?i)(?<![\w$&])[$&](NMID|SEQPAR)\s", words):
        return lambda content: read_lcmodel(decode(content))
    for suffix, reader in _BY_SUFFIX.items():
        if path.name.endswith(suffix):
            return reader
    foreign = _TO_CONVERT.get(path.suffix)
    if b"\0\0" in start:
        foreign = _BINARY_TO_CONVERT.get(path.name, _BINARY_TO_CONVERT.get(path.suffix, foreign))
    return None if foreign is None else _refusal(foreign)


def decode(content: bytes) -> str:
    """A header's text, with line feeds for its line ends."""
    return io.TextIOWrapper(io.BytesIO(Upload("It", content).utf8()), "utf-8").read()


def _refusal(kind: str) -> Reader:
    def refuse(content: bytes) -> list[Recording]:
        raise InputError(f"It looks like a {kind}. Convert it to NIfTI-MRS with spec2nii.")

    return refuse
