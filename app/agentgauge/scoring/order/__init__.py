"""The order of builds, from their dates, their names and their arrival."""
