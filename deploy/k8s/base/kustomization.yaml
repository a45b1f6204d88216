# Scrubjay's six roles. Bring PostgreSQL, RabbitMQ, Qdrant and a Secret: see docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: scrubjay

resources:
  - namespace.yaml
  - gateway.yaml
  - ingest.yaml
  - search.yaml
  - graph.yaml
  - consolidator.yaml
  - tasks.yaml
  - lease.yaml
  - network.yaml

patches:
  - path: every-role.yaml
    target: {kind: Deployment}
  # No role but the consolidator is given a token.
  - target: {kind: Deployment, name: consolidator}
    patch: |
      - {op: replace, path: /spec/template/spec/automountServiceAccountToken, value: true}

labels:
  - pairs: {app.kubernetes.io/name: scrubjay}
    includeTemplates: true

images:
  - {name: scrubjay, newTag: 0.1.0}

# Every role gets these, and ignores those that it has no use for.
configMapGenerator:
  - name: settings
    literals:
      - SCRUBJAY_LISTEN=0.0.0.0:7411
      - SCRUBJAY_LOG_FORMAT=json
      - SCRUBJAY_ALLOWED_HOSTS=gateway,gateway.scrubjay,gateway.scrubjay.svc,gateway.scrubjay.svc.cluster.local
      - SCRUBJAY_INGEST_URL=http://ingest:7411
      - SCRUBJAY_SEARCH_URL=http://search:7411
      - SCRUBJAY_GRAPH_URL=http://graph:7411
      - SCRUBJAY_CONSOLIDATOR_URL=http://consolidator:7411
      - SCRUBJAY_TASKS_URL=http://tasks:7411
      - SCRUBJAY_INDEX_URL=http://qdrant:6334
      # Requests a minute at each gateway, and stored bytes: see docs/access.md.
      - SCRUBJAY_USER_RATE=1200
      - SCRUBJAY_TENANT_RATE=12000
      - SCRUBJAY_USER_QUOTA=1GB
      - SCRUBJAY_TENANT_QUOTA=20GB
