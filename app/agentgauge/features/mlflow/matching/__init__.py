"""Makes an unchanged script's runs comparable with a project's others, whose names for things differ."""
