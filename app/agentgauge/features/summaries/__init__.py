"""Each build's kept summary, and the verdict of a long project that rests on them."""
