# Copy example.env to .env, fill it in, and run `docker compose up -d --build`. See docs/production.md.
name: runpool

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # It rotates, and the default driver does not.

x-runpool: &runpool
  <<: *service
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  env_file: .env
  environment:
    SECRET_KEY: ${SECRET_KEY:?set SECRET_KEY in .env}
    DATABASE_URL: postgres://runpool:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}@postgres:5432/runpool
    REDIS_URL: redis://redis:6379/0
    RUNPOOL_DATA: /data
  volumes:
    - data:/data
  networks: [front, back]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started

services:
  web:
    <<: *runpool
    command: [runpool, web, --host, 0.0.0.0, --port, "8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz', timeout=8)"]
      interval: 15s
      timeout: 10s
      start_period: 5m

  worker:
    <<: *runpool
    command: [runpool, worker]

  postgres:
    <<: *service
    image: postgres:17
    environment:
      POSTGRES_USER: runpool
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    networks: [back]
    shm_size: 256mb
    healthcheck:
      # Over TCP, since the server that sets up a new database listens on its socket alone.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, runpool]
      interval: 3s
      retries: 40

  redis:
    <<: *service
    image: redis:7
    # It holds only the ids of jobs that the database also has, so it keeps nothing on disk.
    command: [redis-server, --save, "", --appendonly, "no"]
    networks: [back]

  proxy:
    <<: *service
    image: caddy:2
    environment:
      RUNPOOL_URL: ${RUNPOOL_URL:?set RUNPOOL_URL in .env}
      RUNPOOL_UPSTREAM: web:8000
    ports: ["80:80", "443:443", "443:443/udp"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    networks: [front]

networks:
  front:
  back:
    internal: true

volumes:
  data:
  database:
  certificates:
