apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: storyline-backups
spec:
  accessModes: [ReadWriteMany] # every node restores from it; add a storageClassName that allows this
  resources:
    requests: {storage: 50Gi}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: storyline-backup
spec:
  schedule: "17 3 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3 # alert on a failed Job: the last good backup is of use only while the log reaches back to it
      activeDeadlineSeconds: 14400 # or a pod that can't be placed would hold up every later backup
      template:
        metadata:
          labels: {app.kubernetes.io/name: storyline, app.kubernetes.io/component: backup}
        spec:
          restartPolicy: Never
          enableServiceLinks: false # or the Service sets STORYLINE_PORT to tcp://...
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            fsGroup: 10001
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile: {type: RuntimeDefault}
          affinity:
            podAffinity: # a ReadWriteOnce volume is shared only on one machine
              requiredDuringSchedulingIgnoredDuringExecution:
                - topologyKey: kubernetes.io/hostname
                  labelSelector:
                    matchLabels: {statefulset.kubernetes.io/pod-name: storyline-node-0}
          containers:
            - name: backup
              image: storyline
              command: # backup fails on a damaged store, and sh -e then leaves every old backup in place
                - sh
                - -ec
                - |
                  storyline backup /backups
                  find /backups -maxdepth 1 -name 'storyline-*.tar*' -mtime +6 -delete
              resources:
                requests: {cpu: 100m, memory: 256Mi}
                limits: {memory: 1Gi}
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: data, mountPath: /data}
                - {name: backups, mountPath: /backups}
          volumes:
            - name: data
              persistentVolumeClaim: {claimName: data-storyline-node-0}
            - name: backups
              persistentVolumeClaim: {claimName: storyline-backups}
