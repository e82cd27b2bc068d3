"""Which runs of different files are the same run. The server and `evaluate` both follow `ledger.Ledger`."""
