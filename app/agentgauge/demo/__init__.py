"""Programs that compute the demo's projects."""
