"""The parts of make_gguf_files.py."""
