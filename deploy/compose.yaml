# The six roles and their three servers on one machine. First: deploy/trial-secrets > deploy/.env
name: scrubjay

x-role: &role
  image: scrubjay:0.1.0
  # The gateway's entry builds it.
  pull_policy: never
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges]
  stop_grace_period: 30s
  networks: [inside]

x-settings: &settings
  SCRUBJAY_LOG_FORMAT: json
  SCRUBJAY_INTERNAL_KEY: ${INTERNAL_KEY:?run deploy/trial-secrets}
  SCRUBJAY_INGEST_URL: http://ingest:7411
  SCRUBJAY_SEARCH_URL: http://search:7411
  SCRUBJAY_GRAPH_URL: http://graph:7411
  SCRUBJAY_CONSOLIDATOR_URL: http://consolidator:7411
  SCRUBJAY_TASKS_URL: http://tasks:7411

x-server: &server
  restart: unless-stopped
  networks: [inside]

# Each role waits for what it needs, so they may start in any order.
services:
  gateway:
    <<: *role
    build: ..
    command: [serve, --role=gateway]
    environment:
      <<: *settings
      SCRUBJAY_SECRET: ${TOKEN_SECRET:?}
    networks: [inside, outside]
    ports: ["127.0.0.1:7411:7411"]

  ingest:
    <<: *role
    command: [serve, --role=ingest]
    environment:
      <<: *settings
      SCRUBJAY_DATABASE_URL: ${DATABASE_URL:?}
      SCRUBJAY_BUS_URL: ${BUS_URL:?}

  search:
    <<: *role
    command: [serve, --role=search]
    environment:
      <<: *settings
      SCRUBJAY_DATABASE_URL: ${DATABASE_URL:?}
      SCRUBJAY_BUS_URL: ${BUS_URL:?}
      SCRUBJAY_INDEX_URL: http://qdrant:6334
      SCRUBJAY_INDEX_KEY: ${INDEX_KEY:?}

  graph:
    <<: *role
    command: [serve, --role=graph]
    environment:
      <<: *settings
      SCRUBJAY_DATABASE_URL: ${DATABASE_URL:?}
      SCRUBJAY_BUS_URL: ${BUS_URL:?}

  consolidator:
    <<: *role
    command: [serve, --role=consolidator]
    environment:
      <<: *settings
      SCRUBJAY_DATABASE_URL: ${DATABASE_URL:?}
    # For the backup before each timed run.
    volumes: [backups:/data]

  tasks:
    <<: *role
    command: [serve, --role=tasks]
    environment:
      <<: *settings
      SCRUBJAY_DATABASE_URL: ${DATABASE_URL:?}

  postgres:
    <<: *server
    image: postgres:15-bookworm
    environment:
      POSTGRES_DB: scrubjay
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [postgres:/var/lib/postgresql/data]

  rabbitmq:
    <<: *server
    image: rabbitmq:4.1
    # RabbitMQ files its data under its host name.
    hostname: rabbitmq
    environment:
      RABBITMQ_DEFAULT_USER: scrubjay
      RABBITMQ_DEFAULT_PASS: ${RABBITMQ_PASSWORD:?}
    volumes: [rabbitmq:/var/lib/rabbitmq]

  qdrant:
    <<: *server
    image: qdrant/qdrant:v1.19.0-unprivileged
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
      QDRANT__SERVICE__API_KEY: ${INDEX_KEY:?}
    volumes: [qdrant:/qdrant/storage]

networks:
  inside: {internal: true}
  outside:

volumes:
  backups:
  postgres:
  rabbitmq:
  qdrant:
