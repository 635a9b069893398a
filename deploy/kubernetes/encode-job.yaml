# Tokenizes a data set in shards, one for each pod. It is no part of the kustomization: set the
# image, the model and the claim, then run kubectl apply -f on it.
apiVersion: batch/v1
kind: Job
metadata:
  name: tokserve-encode
  labels: &labels
    app.kubernetes.io/name: tokserve-encode
spec:
  completionMode: Indexed
  completions: 16  # Keep it equal to the N of --shard below.
  parallelism: 4
  # A shard's output appears whole or not at all, so a second try is safe.
  backoffLimitPerIndex: 2
  template:
    metadata:
      labels: *labels
    spec:
      restartPolicy: Never
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: encode
          image: registry.example.com/tokserve:0.1.0  # Where you pushed the image.
          args:
            - encode
            # A commit, so that every shard gets the same ids.
            - --model=google-bert/bert-base-uncased@86b5e0934494bd15c9632b12f734a8a67f723594
            - --truncation
            - --padding=max_length
            - --shard=$(SHARD)/16
            - --output=/output/part-$(SHARD).npy
            - --sync
            - /input
          env:
            - name: SHARD
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
          envFrom:
            # For HF_TOKEN.
            - secretRef: {name: tokserve, optional: true}
          # The number of workers follows the limit.
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {cpu: "2", memory: 1Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /input, subPath: texts, readOnly: true}
            - {name: data, mountPath: /output, subPath: ids}
            - {name: cache, mountPath: /var/cache/tokserve}
      volumes:
        - name: data
          # ReadWriteMany, for pods on several nodes.
          persistentVolumeClaim: {claimName: dataset}
        - name: cache
          emptyDir: {sizeLimit: 1Gi}
