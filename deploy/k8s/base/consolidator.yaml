apiVersion: apps/v1
kind: Deployment
metadata:
  name: consolidator
spec:
  # One leads and one stands by, so there is nothing to scale.
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/component: consolidator}
  template:
    metadata:
      labels: {app.kubernetes.io/component: consolidator}
    spec:
      serviceAccountName: consolidator
      containers:
        - name: scrubjay
          args: [serve, --role=consolidator, --lease=consolidator]
          env:
            - name: SCRUBJAY_DATABASE_URL
              valueFrom: {secretKeyRef: {name: scrubjay, key: DATABASE_URL}}
            # The pod has no disk that outlives it. To give it one, see docs/backups.md.
            - {name: SCRUBJAY_RESHAPE_BACKUP, value: "false"}
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 256Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: consolidator
spec:
  # Headless, so that callers see every pod and balance their calls.
  clusterIP: None
  selector: {app.kubernetes.io/component: consolidator}
  ports:
    - {name: api, port: 7411, targetPort: api}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: consolidator
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: consolidator}
