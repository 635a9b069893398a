# Stands in for the Deployment of llm-d's endpoint picker. Its service account, Service and
# InferencePool come with llm-d.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: endpoint-picker
  labels: &labels
    app.kubernetes.io/name: endpoint-picker
spec:
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
    spec:
      serviceAccountName: endpoint-picker
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: epp
          image: registry.example.com/llm-d-endpoint-picker
          args: [--pool-name=vllm, --config-file=/etc/epp/endpoint-picker.yaml]
          ports:
            - {name: grpc, containerPort: 9002}
            - {name: grpc-health, containerPort: 9003}
            - {name: metrics, containerPort: 9090}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/epp, readOnly: true}
      volumes:
        - name: config
          configMap: {name: endpoint-picker}
