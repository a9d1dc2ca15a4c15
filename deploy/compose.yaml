# docker compose -f deploy/compose.yaml up --build
# Kafka then answers on localhost:9092, where `decloak send` and `decloak watch` look by default.
# For the review page too, at http://localhost:8000, export DECLOAK_API_KEY and POSTGRES_PASSWORD
# (letters and digits only, since it goes into a URL), and add `--profile review` before `up`.
name: decloak

x-agent: &agent
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment: &settings
    DECLOAK_BROKER: kafka:19092
    DECLOAK_PROFILE: ${DECLOAK_PROFILE:-balanced}
  volumes:
    - models:/cache
  depends_on:
    kafka:
      condition: service_healthy
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9464/readyz')"]
    interval: 10s
    start_period: 10m
  restart: unless-stopped
  stop_grace_period: 40s

services:
  kafka:
    image: apache/kafka:4.2.1
    ports:
      - 127.0.0.1:9092:9092
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INSIDE://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://localhost:9092,INSIDE://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes:
      - topics:/var/lib/kafka/data
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "localhost:19092"]
      interval: 10s
      start_period: 1m
    restart: unless-stopped

  match:
    <<: *agent
    command: [run, --stage, match]
  filter:
    <<: *agent
    command: [run, --stage, filter]
  classify:
    <<: *agent
    command: [run, --stage, classify]

  postgres:
    profiles: [review]
    image: postgres:17
    environment:
      POSTGRES_USER: decloak
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-} # PostgreSQL will not start without one
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, decloak]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

  server:
    <<: *agent
    profiles: [review]
    command: [serve, --host, 0.0.0.0]
    ports:
      - 127.0.0.1:8000:8000
    environment:
      <<: *settings
      DECLOAK_API_KEY: ${DECLOAK_API_KEY:-} # nor will the server
      DECLOAK_DATABASE: postgresql://decloak:${POSTGRES_PASSWORD:-}@postgres/decloak
    depends_on:
      kafka:
        condition: service_healthy
      postgres:
        condition: service_healthy
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 10m

volumes:
  database:
  topics:
  models:
