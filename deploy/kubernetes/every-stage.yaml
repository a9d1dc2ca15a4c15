apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-stage
spec:
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      terminationGracePeriodSeconds: 40 # longer than drain_seconds
      automountServiceAccountToken: false
      enableServiceLinks: false # a Service named decloak would set DECLOAK_PORT
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: agent
          envFrom:
            - configMapRef: {name: decloak}
            - secretRef: {name: decloak, optional: true}
          ports:
            - {name: health, containerPort: 9464}
          startupProbe: # not /readyz, which would restart a worker that is waiting for Kafka
            httpGet: {path: /healthz, port: health}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: cache, mountPath: /cache}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - {name: cache, emptyDir: {}}
        - {name: scratch, emptyDir: {}}
