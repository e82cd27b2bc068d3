"""A small predator-and-prey world after Symbiosis, the APE paper's test bed. The rules are our own."""
