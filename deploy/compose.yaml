# Perfclinic behind nginx, on PostgreSQL and Redis. Settings go in .env: see docs/operate/deploying.md.
name: perfclinic

x-perfclinic: &perfclinic
  build:
    context: ..
    dockerfile: deploy/Dockerfile
    args:
      PACKAGES: ${PACKAGES:-}
  env_file: .env
  environment:
    PERFCLINIC_URL: ${PERFCLINIC_URL:?Set it in deploy/.env}
    PERFCLINIC_SECRET_KEY: ${PERFCLINIC_SECRET_KEY:?Set it in deploy/.env}
    PERFCLINIC_DATABASE_URL: postgresql://perfclinic:${POSTGRES_PASSWORD:?Set it in deploy/.env}@database/perfclinic
    PERFCLINIC_REDIS_URL: redis://redis:6379/0
    PERFCLINIC_TRUSTED_PROXY: "*" # Safe only while port 8000 is not published.
  volumes:
    - data:/data
  depends_on:
    database:
      condition: service_healthy
    redis:
      condition: service_started
  init: true
  restart: unless-stopped
  stop_grace_period: 30s

services:
  web:
    <<: *perfclinic
    command: perfclinic serve --host 0.0.0.0 --no-worker
    deploy:
      replicas: 2
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 5m # Time to migrate.

  worker:
    <<: *perfclinic
    command: perfclinic worker
    deploy:
      replicas: 2

  proxy:
    image: nginx:stable
    ports: ["80:80", "443:443"]
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
      - ./tls:/etc/nginx/tls:ro
    depends_on:
      web:
        condition: service_healthy
        restart: true # nginx looks up the web processes' addresses only when it starts.
    restart: unless-stopped

  database:
    image: postgres:15
    environment:
      POSTGRES_USER: perfclinic
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in deploy/.env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username perfclinic
      interval: 5s
    restart: unless-stopped

  redis:
    image: redis:7
    command: [redis-server, --save, ""] # It holds only the ids of jobs.
    restart: unless-stopped

volumes:
  data:
  database:
