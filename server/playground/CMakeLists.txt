tokserve_embed(tokserve_server playground_files
  index.html)
