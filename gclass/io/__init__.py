"""Users' files read into a `Dataset`."""

from gclass.io.files import Upload
from gclass.io.options import ReadOptions
from gclass.io.reading import Reading, examine, read

__all__ = ["ReadOptions", "Reading", "Upload", "examine", "read"]
