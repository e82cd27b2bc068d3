"""What every format that is a table shares: from its bytes to rows, and from rows to runs."""
