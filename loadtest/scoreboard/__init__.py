"""tokserve beside the other tokenizers, on the same documents. loadtest/README.md has the rules."""
