"""Without an oracle: what each slot takes, by what the files would have shown if it were valid."""
