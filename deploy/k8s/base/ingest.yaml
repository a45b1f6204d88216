apiVersion: apps/v1
kind: Deployment
metadata:
  name: ingest
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: ingest}
  template:
    metadata:
      labels: {app.kubernetes.io/component: ingest}
    spec:
      containers:
        - name: scrubjay
          args: [serve, --role=ingest]
          env:
            - name: SCRUBJAY_DATABASE_URL
              valueFrom: {secretKeyRef: {name: scrubjay, key: DATABASE_URL}}
            # Only ingest holds the owner's password. The other roles restart until it has migrated.
            - name: SCRUBJAY_MIGRATION_URL
              valueFrom: {secretKeyRef: {name: scrubjay, key: MIGRATION_URL, optional: true}}
            - name: SCRUBJAY_BUS_URL
              valueFrom: {secretKeyRef: {name: scrubjay, key: BUS_URL}}
          resources:
            requests: {cpu: 250m, memory: 64Mi}
            # The largest documents and screenshots take a few hundred megabytes each to read.
            limits: {memory: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: ingest
spec:
  # Headless, so that callers see every pod and balance their calls.
  clusterIP: None
  selector: {app.kubernetes.io/component: ingest}
  ports:
    - {name: api, port: 7411, targetPort: api}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: ingest
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: ingest}
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ingest
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: ingest}
