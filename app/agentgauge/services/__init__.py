"""One module for each feature. Every transaction and every access check is here."""
