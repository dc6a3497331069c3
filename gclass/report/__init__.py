"""Self-contained HTML reports: of reviewed cases, and of a whole analysis."""
