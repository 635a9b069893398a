# A patch that adds tokserve to a router's pods.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: endpoint-picker
spec:
  template:
    spec:
      initContainers:
        - name: tokserve
          image: tokserve
          restartPolicy: Always  # So it is ready before the router starts, and stops after it.
          env:
            - {name: TOKSERVE_CONFIG, value: /etc/tokserve/tokserve.json}
            # It asks for no key, so only its own pod may reach it. The image's variable would beat
            # a host in the file.
            - {name: TOKSERVE_HOST, value: 127.0.0.1}
            - name: HF_TOKEN
              valueFrom:
                secretKeyRef: {name: tokserve, key: HF_TOKEN, optional: true}
          # The thread counts and the memory budget follow the limits.
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {cpu: "1", memory: 512Mi}
          # The kubelet's own requests cannot reach loopback.
          startupProbe:  # Five minutes to download the model.
            exec: {command: [tokserve, healthcheck]}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 150
          livenessProbe:
            exec: {command: [tokserve, healthcheck]}
            periodSeconds: 10
            timeoutSeconds: 5
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: tokserve-config, mountPath: /etc/tokserve, readOnly: true}
            - {name: tokserve-cache, mountPath: /var/cache/tokserve}
      volumes:
        - name: tokserve-config
          configMap: {name: tokserve-sidecar}
        - name: tokserve-cache
          emptyDir: {sizeLimit: 1Gi}
