"""scikit-learn estimators. Each owns every step that it learns."""
