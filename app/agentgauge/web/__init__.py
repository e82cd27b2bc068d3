"""What the API and the pages share: the guard, dependencies, errors, templates and the type of a view."""
