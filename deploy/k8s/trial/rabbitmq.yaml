apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: rabbitmq
spec:
  serviceName: rabbitmq
  selector:
    matchLabels: {app.kubernetes.io/component: rabbitmq}
  template:
    metadata:
      labels: {app.kubernetes.io/component: rabbitmq}
    spec:
      securityContext: {runAsUser: 999, runAsGroup: 999, fsGroup: 999}
      containers:
        - name: server
          image: rabbitmq:4.1
          ports:
            - {name: rabbitmq, containerPort: 5672}
          env:
            - {name: RABBITMQ_NODENAME, value: rabbit@localhost}
            # Or Erlang sizes a table by the node's limit on open files, which can fill the memory.
            - {name: ERL_MAX_PORTS, value: "65536"}
            - {name: RABBITMQ_DEFAULT_USER, value: scrubjay}
            - name: RABBITMQ_DEFAULT_PASS
              valueFrom: {secretKeyRef: {name: scrubjay, key: RABBITMQ_PASSWORD}}
          readinessProbe:
            tcpSocket: {port: rabbitmq}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
          volumeMounts:
            - {name: data, mountPath: /var/lib/rabbitmq}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: rabbitmq
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: rabbitmq}
  ports:
    - {name: rabbitmq, port: 5672}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: rabbitmq-callers
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: rabbitmq}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 5672}]
      from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/component, operator: In, values: [ingest, search, graph]}
