# Set the broker and the images' names here, then: kubectl apply -k deploy/kubernetes
# SASL comes from an optional Secret named decloak, with DECLOAK_SASL_USERNAME and DECLOAK_SASL_PASSWORD.
# The server and its database need a Secret of their own:
#   kubectl create secret generic decloak-server --from-literal=api-key="$(openssl rand -hex 24)" \
#     --from-literal=postgres-password="$(openssl rand -hex 24)"
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - stages.yaml
  - server.yaml
  - postgres.yaml

patches:
  - path: every-stage.yaml
    target:
      kind: Deployment
      name: decloak-(match|filter|classify)

labels:
  - pairs:
      app.kubernetes.io/name: decloak
    includeSelectors: true

configMapGenerator:
  - name: decloak
    literals:
      - DECLOAK_BROKER=kafka:9092
      - DECLOAK_PROFILE=balanced

images:
  - name: decloak
    newName: registry.example.com/decloak
