apiVersion: apps/v1
kind: Deployment
metadata:
  name: tasks
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/component: tasks}
  template:
    metadata:
      labels: {app.kubernetes.io/component: tasks}
    spec:
      containers:
        - name: scrubjay
          args: [serve, --role=tasks]
          env:
            - name: SCRUBJAY_DATABASE_URL
              valueFrom: {secretKeyRef: {name: scrubjay, key: DATABASE_URL}}
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 256Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: tasks
spec:
  # Headless, so that callers see every pod and balance their calls.
  clusterIP: None
  selector: {app.kubernetes.io/component: tasks}
  ports:
    - {name: api, port: 7411, targetPort: api}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tasks
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: tasks}
