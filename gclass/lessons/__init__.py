"""The seeded teaching experiments."""
