# /openapi.json is these merged, in this order.
tokserve_embed(tokserve_server openapi_files
  document.json)
