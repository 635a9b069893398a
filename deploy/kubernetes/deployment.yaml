apiVersion: apps/v1
kind: Deployment
metadata:
  name: tokserve
  labels: &labels
    app.kubernetes.io/name: tokserve
spec:
  # The autoscaler sets the replicas.
  selector:
    matchLabels: *labels
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: *labels
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"  # metrics_port in tokserve.json.
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      # Above drain_delay plus drain_timeout in tokserve.json.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: *labels
      containers:
        - name: tokserve
          image: tokserve
          env:
            - name: TOKSERVE_CONFIG
              value: /etc/tokserve/tokserve.json
            # Without the Secret, or without this key in it, the pod does not start.
            - name: TOKSERVE_API_KEY
              valueFrom:
                secretKeyRef: {name: tokserve, key: TOKSERVE_API_KEY}
          envFrom:
            # For HF_TOKEN.
            - secretRef: {name: tokserve}
          ports:
            - {name: http, containerPort: 8080}
            - {name: metrics, containerPort: 9090}  # It asks for no key, so the Service omits it.
          # The thread counts and the memory budget follow the limits.
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {cpu: "2", memory: 1Gi}
          startupProbe:  # Five minutes to download the models.
            httpGet: {path: /ready, port: http}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /ready, port: http}
            periodSeconds: 2
            failureThreshold: 2
          livenessProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/tokserve, readOnly: true}
            - {name: cache, mountPath: /var/cache/tokserve}
      volumes:
        - name: config
          configMap: {name: tokserve}
        - name: cache
          emptyDir: {sizeLimit: 1Gi}
