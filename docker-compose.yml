# Secrets come from .env; see docs/guides/install.md. Temporal has no login of its own, so only the API
# publishes a port, and admins reach Temporal's UI through it at /temporal.
name: nocturne

x-database-password: &database-password ${POSTGRES_PASSWORD:?set it in .env to the output of openssl rand -hex 24}

x-nocturne-environment: &nocturne-environment
  DATABASE_URL: postgres://nocturne@postgres:5432/nocturne
  PGPASSWORD: *database-password
  TEMPORAL_ADDRESS: temporal:7233
  TEMPORAL_NAMESPACE: default
  NOCTURNE_SECRET_KEY: ${NOCTURNE_SECRET_KEY:?set it in .env to the output of openssl rand -hex 32}
  NOCTURNE_CONFIG:
  NOCTURNE_HOST: 0.0.0.0
  NOCTURNE_PORT: 8787

x-nocturne: &nocturne
  build: .
  init: true
  restart: unless-stopped
  # A worker waits up to 5 minutes for writes that would not outlive it.
  stop_grace_period: 6m
  # For provider keys, and the variables that the provider file refers to.
  env_file:
    - path: .env
      required: false
  volumes:
    - ./config:/etc/nocturne:ro
  depends_on:
    postgres:
      condition: service_healthy
    temporal-namespace:
      condition: service_completed_successfully

x-temporal-tools: &temporal-tools
  image: temporalio/admin-tools:${TEMPORAL_VERSION:-1.31.2}
  entrypoint: [/bin/sh]
  volumes:
    - ./temporal:/nocturne:ro

services:
  api:
    <<: *nocturne
    command: [api]
    environment:
      <<: *nocturne-environment
      NOCTURNE_ADMIN_PASSWORD: ${NOCTURNE_ADMIN_PASSWORD:?set it in .env to the first password of the user admin}
      TEMPORAL_UI_URL: http://temporal-ui:8080
    ports:
      - 127.0.0.1:${NOCTURNE_PORT:-8787}:8787
    healthcheck:
      test:
        [
          CMD,
          node,
          -e,
          "fetch('http://127.0.0.1:8787/healthz').then((reply) => process.exit(reply.ok ? 0 : 1))",
        ]
      interval: 10s
      start_period: 90s

  worker:
    <<: *nocturne
    command: [worker]
    environment: *nocturne-environment

  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, --max_connections=300]
    shm_size: 256m
    environment:
      POSTGRES_USER: nocturne
      POSTGRES_PASSWORD: *database-password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the image's first start runs a passing server on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=nocturne]
      interval: 2s
      start_period: 2m

  temporal-schema:
    <<: *temporal-tools
    command: [/nocturne/set-up-schema.sh]
    environment:
      SQL_PLUGIN: postgres12
      SQL_HOST: postgres
      SQL_PORT: 5432
      SQL_USER: nocturne
      SQL_PASSWORD: *database-password
    depends_on:
      postgres:
        condition: service_healthy

  temporal:
    image: temporalio/server:${TEMPORAL_VERSION:-1.31.2}
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: nocturne
      POSTGRES_PWD: *database-password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/nocturne/dynamic-config.yaml
      LOG_LEVEL: warn
    volumes:
      - ./temporal/dynamic-config.yaml:/etc/nocturne/dynamic-config.yaml:ro
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 2s
      start_period: 2m
    depends_on:
      temporal-schema:
        condition: service_completed_successfully

  temporal-namespace:
    <<: *temporal-tools
    command: [/nocturne/set-up-namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: default
    depends_on:
      temporal:
        condition: service_healthy

  temporal-ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_UI_PUBLIC_PATH: /temporal
      TEMPORAL_NOTIFY_ON_NEW_VERSION: "false"
      # The API is published over plain HTTP, where a browser would drop a Secure cookie.
      TEMPORAL_CSRF_COOKIE_INSECURE: "true"
    depends_on:
      temporal:
        condition: service_healthy

volumes:
  postgres:
