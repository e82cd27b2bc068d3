"""A first tree for a project: made from its metrics, or a ready-made one fitted to them."""
