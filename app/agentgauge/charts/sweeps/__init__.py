"""Charts of a sweep. `views` groups them as the page and the report show them."""
