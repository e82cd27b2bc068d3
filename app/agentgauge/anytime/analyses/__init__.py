"""What a sweep's tally says. Each analysis is a function from a `Surface` to rows; `tables` lists them."""
