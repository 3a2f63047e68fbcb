# Two web processes and two turn workers behind nginx. See ../deploying.md for .env and tls/.
name: athena

x-athena: &athena
  build: ../..
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  environment:
    DATABASE_URL: postgres://athena:${POSTGRES_PASSWORD:?set it in .env}@postgres/athena
    REDIS_URL: redis://redis:6379/0
    ATHENA_SECRET_KEY: ${ATHENA_SECRET_KEY:?set it in .env}
    ATHENA_PUBLIC_URL: ${ATHENA_PUBLIC_URL:?set it in .env}
    ATHENA_ALLOWED_HOSTS: web
    ATHENA_TRUSTED_PROXIES: 172.30.84.2
    ATHENA_FILES: /srv/athena
    ATHENA_LOG_FORMAT: json
    OPENAI_BASE_URL: ${OPENAI_BASE_URL:-}
    OPENAI_API_KEY: ${OPENAI_API_KEY:-}
    ATHENA_MODEL: ${ATHENA_MODEL:-}
  volumes:
    - files:/srv/athena
    - backups:/var/lib/athena/backups
    - cache:/var/cache/athena
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  web:
    <<: *athena
    command: run web --host 0.0.0.0
    deploy: {replicas: 2}
  turns:
    <<: *athena
    command: run turns
    deploy: {replicas: 2}
  background:
    <<: *athena
    command: run background
  gateway:
    <<: *athena
    command: run gateway
  beat:
    <<: *athena
    command: run beat

  # For commands: docker compose run --rm athena login-link. Its home lasts, so an interrupted restore can be recovered.
  athena:
    <<: *athena
    profiles: [commands]
    restart: "no"
    command: status
    volumes:
      - home:/var/lib/athena
      - files:/srv/athena
      - backups:/var/lib/athena/backups
      - cache:/var/cache/athena

  proxy:
    image: nginx:stable
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
      - ./tls:/etc/nginx/tls:ro
    networks:
      default: {ipv4_address: 172.30.84.2}
    depends_on:
      web: {condition: service_started, restart: true}  # nginx looks up their addresses only when it starts

  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    command: postgres -c max_connections=200
    shm_size: 256m
    environment:
      POSTGRES_USER: athena
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U athena
      interval: 2s
      retries: 30

  redis:
    image: redis:8
    restart: unless-stopped
    command: redis-server --save ""
    healthcheck:
      test: redis-cli ping
      interval: 2s
      retries: 30

networks:
  default:
    ipam:
      config:
        - {subnet: 172.30.84.0/24, ip_range: 172.30.84.128/25}

volumes:
  backups:
  cache:
  files:
  home:
  postgres:
