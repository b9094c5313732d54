"""Making labelled positions."""
