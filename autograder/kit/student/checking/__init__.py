"""Says which mistake an answer makes, by comparing what it does with recorded outputs."""
