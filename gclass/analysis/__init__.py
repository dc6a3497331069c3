"""From a Dataset and Settings to results. Pages, commands and reports all come through here."""
