"""What a page says."""

import re


def said(app):
    """All of a page's sentences, as its visitor reads them."""
    kinds = (app.markdown, app.caption, app.info, app.warning, app.error)
    text = " ".join(element.value for kind in kinds for element in kind)
    return text.replace("\\", "").replace("\u2060", "")


def flags_on(app):
    """The command-line flags and Python keywords that a page shows."""
    return re.findall(
        r"(?<![\w-])--[a-z][\w-]*|\b\w+_column\b|\bgroup_by_id\b|\becho_time\b", said(app)
    )


def listed_rows(app):
    """The cells of a page's plain tables, row by row."""
    rows = re.findall(r"(?s)<tr>.*?</tr>", " ".join(each.proto.body for each in app.get("html")))
    return [re.findall(r"<td>(.*?)</td>", row) for row in rows]
