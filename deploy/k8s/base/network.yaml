apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deny-by-default
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-dns
spec:
  podSelector: {}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
      to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kube-system}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: from-clients
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: gateway}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7411}]
      from:
        - namespaceSelector:
            matchLabels: {scrubjay/client: "true"}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: from-monitoring
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [gateway, ingest, search, graph, consolidator, tasks]}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7411}]
      from:
        - namespaceSelector:
            matchLabels: {scrubjay/monitoring: "true"}
---
# Traces, to an OTLP collector.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-monitoring
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [gateway, ingest, search, graph, consolidator, tasks]}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 4317}]
      to:
        - namespaceSelector:
            matchLabels: {scrubjay/monitoring: "true"}
---
# The five policies after this one say who may call whom.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-services
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [gateway, search, graph, consolidator]}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 7411}]
      to:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/component, operator: In, values: [ingest, search, graph, consolidator, tasks]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ingest-callers
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: ingest}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7411}]
      from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/component, operator: In, values: [gateway, search, graph, consolidator]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: search-callers
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: search}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7411}]
      from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/component, operator: In, values: [gateway, graph, consolidator]}
---
# Search only watches graph's health.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: graph-callers
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: graph}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7411}]
      from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/component, operator: In, values: [gateway, search]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: consolidator-callers
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: consolidator}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7411}]
      from:
        - podSelector:
            matchLabels: {app.kubernetes.io/component: gateway}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tasks-callers
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: tasks}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7411}]
      from:
        - podSelector:
            matchLabels: {app.kubernetes.io/component: gateway}
---
# The base cannot know where the servers are, so the rest name only ports. Add a `to` in an overlay.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-postgres
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [ingest, search, graph, consolidator, tasks]}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 5432}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-rabbitmq
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [ingest, search, graph]}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 5671}, {port: 5672}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-qdrant
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: search}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 6334}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-kubernetes
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: consolidator}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 443}, {port: 6443}]
