"""What the pages and the API share of dashboards: finding and drawing what is pinned, and writing files."""
