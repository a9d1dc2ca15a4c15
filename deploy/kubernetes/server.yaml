# The HTTP API and the review page. It speaks plain HTTP, so put an Ingress with TLS in front of the Service.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: decloak-server
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/component: server
  template:
    metadata:
      labels:
        app.kubernetes.io/component: server
    spec:
      terminationGracePeriodSeconds: 40 # longer than drain_seconds
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: server
          image: decloak:0.1.0
          args: [serve, --host, 0.0.0.0, --threads, "2"]
          envFrom:
            - configMapRef: {name: decloak}
            - secretRef: {name: decloak, optional: true}
          env:
            - name: DECLOAK_API_KEY
              valueFrom:
                secretKeyRef: {name: decloak-server, key: api-key}
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: {name: decloak-server, key: postgres-password}
            - name: DECLOAK_DATABASE
              value: postgresql://decloak:$(POSTGRES_PASSWORD)@decloak-postgres/decloak
          ports:
            - {name: http, containerPort: 8000}
          startupProbe: # the first start downloads the models
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 180
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {memory: 4Gi}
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
---
apiVersion: v1
kind: Service
metadata:
  name: decloak-server
spec:
  selector:
    app.kubernetes.io/component: server
  ports:
    - {name: http, port: 8000, targetPort: http}
