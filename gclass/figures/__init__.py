"""Computed results in, Plotly figures out."""
