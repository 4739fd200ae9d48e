apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: storyline-node
spec:
  replicas: 2
  serviceName: storyline-node
  podManagementPolicy: Parallel # nodes don't depend on each other; updates still go one by one
  minReadySeconds: 15 # time to join the consumer group before the next node leaves it
  selector:
    matchLabels: {app.kubernetes.io/name: storyline, app.kubernetes.io/component: node}
  template:
    metadata:
      labels: {app.kubernetes.io/name: storyline, app.kubernetes.io/component: node}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8642", prometheus.io/path: /metrics}
    spec:
      enableServiceLinks: false # or the Service sets STORYLINE_PORT to tcp://...
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: storyline, app.kubernetes.io/component: node}
      initContainers:
        # The log keeps a week, so a node with an empty volume starts from the newest backup.
        - name: restore
          image: storyline
          command:
            - sh
            - -ec
            - |
              if [ ! -e /data/state ] && ls /backups/storyline-*.tar >/dev/null 2>&1; then
                storyline restore /backups
              fi
          envFrom:
            - configMapRef: {name: storyline}
          resources: # it builds a snapshot, as the node does
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: backups, mountPath: /backups, readOnly: true}
      containers:
        - name: node
          image: storyline
          args: [run, --roles, "count,build,serve"]
          envFrom:
            - configMapRef: {name: storyline}
          env:
            - name: STORYLINE_TOKEN
              valueFrom:
                secretKeyRef: {name: storyline, key: token}
            - name: STORYLINE_SASL_PASSWORD
              valueFrom:
                secretKeyRef: {name: storyline, key: sasl-password}
          ports:
            - {name: http, containerPort: 8642}
          # /healthz answers during a catch-up, and only /readyz waits for it, so none is too long.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: kafka-ca, mountPath: /etc/storyline, readOnly: true}
      volumes:
        - name: backups
          persistentVolumeClaim: {claimName: storyline-backups}
        - name: kafka-ca
          secret:
            secretName: storyline
            items:
              - {key: kafka-ca.pem, path: kafka-ca.pem}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce] # not ReadWriteOncePod: the backup's pod mounts it too
        resources:
          requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: storyline
spec:
  selector: {app.kubernetes.io/name: storyline, app.kubernetes.io/component: node}
  ports:
    - {name: http, port: 8642, targetPort: http}
---
apiVersion: v1
kind: Service
metadata:
  name: storyline-node
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: storyline, app.kubernetes.io/component: node}
  ports:
    - {name: http, port: 8642, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: storyline-node
spec:
  minAvailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: storyline, app.kubernetes.io/component: node}
