# kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - autoscaler.yaml
  - disruption-budget.yaml
images:
  - name: tokserve
    newName: registry.example.com/tokserve  # Where you pushed the image.
    newTag: 0.1.0
# The map's name holds a hash of the file, so a change to it rolls the pods.
configMapGenerator:
  - name: tokserve
    files: [tokserve.json]
