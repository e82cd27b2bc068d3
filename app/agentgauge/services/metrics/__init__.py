"""Looking at one metric: its curves, its standing in each variant, a heatmap, and every point."""
