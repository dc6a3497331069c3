"""The FDR rule as array mathematics."""
