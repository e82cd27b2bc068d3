"""What the pages and the API share of dashboards: reading pins, and writing files."""
