"""The parts of compare_masks.py."""
