"""Background work: threads that claim jobs from the store, and one module for each kind of job."""
