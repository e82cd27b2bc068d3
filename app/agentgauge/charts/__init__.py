"""Results as Plotly figures, each with the table of its numbers."""
