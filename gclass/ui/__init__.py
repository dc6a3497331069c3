"""Widgets, state and caching that the pages share."""
