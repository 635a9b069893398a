# Only the first plugin concerns tokserve. The rest is one way to route by its ids.
apiVersion: llm-d.ai/v1alpha1
kind: EndpointPickerConfig
plugins:
  - type: token-producer
    parameters:
      modelName: HuggingFaceTB/SmolLM2-135M-Instruct  # A name or an alias in tokserve.json.
      vllm:
        url: http://127.0.0.1:8000
  - type: prefix-cache-scorer
  - type: max-score-picker
  - type: single-profile-handler
schedulingProfiles:
  - name: default
    plugins:
      - pluginRef: prefix-cache-scorer
      - pluginRef: max-score-picker
