"""What runs at a leaf of the search: the compiled arrays, retrieval, the caches, and the one evaluation."""
