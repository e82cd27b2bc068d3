"""Charts of a sweep. `tabs` groups them as the page and the report show them."""
