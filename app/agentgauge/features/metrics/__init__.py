"""One metric at a time: its curves, its value in each variant, and its heatmap."""
