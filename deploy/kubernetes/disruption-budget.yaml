apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tokserve
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: tokserve
