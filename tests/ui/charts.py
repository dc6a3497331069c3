"""What a page's charts hold."""

import json


def charts(app):
    """Each chart's figure as JSON text, by its key."""
    sent = (json.loads(each.proto.bytes) for each in app.get("bidi_component"))
    return {chart["name"]: json.dumps(chart["figure"]) for chart in sent if chart["figure"]}
