apiVersion: v1
kind: Service
metadata:
  name: tokserve
  labels:
    app.kubernetes.io/name: tokserve
spec:
  selector:
    app.kubernetes.io/name: tokserve
  ports:
    - {name: http, port: 80, targetPort: http, appProtocol: http}
