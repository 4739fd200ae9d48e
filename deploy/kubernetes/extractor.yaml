apiVersion: apps/v1
kind: Deployment
metadata:
  name: storyline-extractor
spec:
  replicas: 2 # at most one for each partition of `tweets`
  selector:
    matchLabels: {app.kubernetes.io/name: storyline, app.kubernetes.io/component: extractor}
  template:
    metadata:
      labels: {app.kubernetes.io/name: storyline, app.kubernetes.io/component: extractor}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8642", prometheus.io/path: /metrics}
    spec:
      enableServiceLinks: false # or the Service sets STORYLINE_PORT to tcp://...
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: extractor
          image: storyline
          args: [run, --roles, extract, --extractors, "1"]
          envFrom:
            - configMapRef: {name: storyline}
          env:
            - name: STORYLINE_SASL_PASSWORD
              valueFrom:
                secretKeyRef: {name: storyline, key: sasl-password}
          ports:
            - {name: http, containerPort: 8642}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: kafka-ca, mountPath: /etc/storyline, readOnly: true}
      volumes:
        - name: kafka-ca
          secret:
            secretName: storyline
            items:
              - {key: kafka-ca.pem, path: kafka-ca.pem}
