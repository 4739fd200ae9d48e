# Needs a Kafka, and a Secret named storyline: see docs/reference/deploying.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: storyline
resources: [extractor.yaml, node.yaml, backup.yaml]
images:
  - name: storyline
    newName: storyline # where you pushed the image
    newTag: 0.1.0
configMapGenerator:
  - name: storyline # any setting; a change restarts the pods, one by one
    literals:
      - STORYLINE_BROKERS=kafka:9093
      - STORYLINE_SASL_MECHANISM=SCRAM-SHA-512
      - STORYLINE_SASL_USERNAME=storyline
      - STORYLINE_TLS_CA=/etc/storyline/kafka-ca.pem
