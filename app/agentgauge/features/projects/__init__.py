"""Projects, with their Overview and settings."""
