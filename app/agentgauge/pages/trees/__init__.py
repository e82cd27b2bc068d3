"""A project's trees: the list, starting one, the editor, weights and the library."""
