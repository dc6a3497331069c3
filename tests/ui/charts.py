"""What a page's charts hold."""

import json


def charts(app):
    """Each chart's figure as JSON text, by its key."""
    parts = (each.proto for each in app.get("bidi_component"))
    sent = (json.loads(part.bytes) for part in parts if part.component_name == "chart")
    return {chart["name"]: json.dumps(chart["figure"]) for chart in sent if chart["figure"]}
