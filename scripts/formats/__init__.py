"""The makers of the file formats, and the texts on which tokserve is compared with them."""
