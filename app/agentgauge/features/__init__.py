"""One package for each feature, with its services and its `api`, `pages` and `views`."""
