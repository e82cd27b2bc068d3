"""The list of projects with their findings, and the menu of each."""
