"""Orders builds by their dates, their names and their arrival."""
