# What the six Deployments have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-role
spec:
  # Paces a rollout, or stopping pods would pile up, each with its connections to the database.
  minReadySeconds: 30
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "7411"
    spec:
      automountServiceAccountToken: false
      # A Service named scrubjay-something would otherwise set SCRUBJAY_ variables.
      enableServiceLinks: false
      # The pause below, 20 s to drain, and time to exit.
      terminationGracePeriodSeconds: 65
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: scrubjay}
          matchLabelKeys: [app.kubernetes.io/component]
      containers:
        - name: scrubjay
          image: scrubjay
          ports:
            - {name: api, containerPort: 7411}
          envFrom:
            - configMapRef: {name: settings}
          env:
            - name: SCRUBJAY_INTERNAL_KEY
              valueFrom: {secretKeyRef: {name: scrubjay, key: INTERNAL_KEY}}
            - name: SCRUBJAY_OTHER_INTERNAL_KEY
              valueFrom: {secretKeyRef: {name: scrubjay, key: OTHER_INTERNAL_KEY, optional: true}}
          startupProbe:
            httpGet: {path: /healthz, port: api}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: api}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: api}
            periodSeconds: 5
            timeoutSeconds: 3
            failureThreshold: 2
          lifecycle:
            # Keeps serving until callers have seen the pod leave its Service. They learn that from
            # the cluster's DNS, which may cache an answer for 30 s.
            preStop:
              sleep: {seconds: 35}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
