"""What the API and the pages share: the guard at the door, dependencies, errors and templates."""
