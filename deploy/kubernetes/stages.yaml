# What differs between the stages. every-stage.yaml adds the rest.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: decloak-match
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/component: match
  template:
    metadata:
      labels:
        app.kubernetes.io/component: match
    spec:
      containers:
        - name: agent
          image: decloak:0.1.0
          args: [run, --stage, match]
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 1Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: decloak-filter
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/component: filter
  template:
    metadata:
      labels:
        app.kubernetes.io/component: filter
    spec:
      containers:
        - name: agent
          image: decloak:0.1.0
          args: [run, --stage, filter, --threads, "2"]
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {memory: 4Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: decloak-classify
spec:
  replicas: 1
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1} # a new pod would wait for the old one's GPU
  selector:
    matchLabels:
      app.kubernetes.io/component: classify
  template:
    metadata:
      labels:
        app.kubernetes.io/component: classify
    spec:
      containers:
        - name: agent
          image: decloak:0.1.0-cuda
          args: [run, --stage, classify, --device, cuda, --threads, "2"]
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 6Gi, nvidia.com/gpu: 1}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
