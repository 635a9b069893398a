# kubectl apply -k deploy/sidecar
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - router.yaml  # Put your own endpoint picker's manifests in its place.
patches:
  - path: sidecar.yaml
    target: {kind: Deployment, name: endpoint-picker}
images:
  - name: tokserve
    newName: registry.example.com/tokserve  # Where you pushed the image.
    newTag: 0.1.0
# A map's name holds a hash of its file, so a change to it rolls the pods.
configMapGenerator:
  - name: tokserve-sidecar
    files: [tokserve.json]
  - name: endpoint-picker
    files: [endpoint-picker.yaml]
