# Put POSTGRES_PASSWORD in a file named .env, run `docker compose up -d`, and take the sign-in link from
# `docker compose logs app`.
services:
  app:
    build: .
    restart: unless-stopped
    ports:
      - "127.0.0.1:8000:8000"
    environment:
      AGENTGAUGE_DATABASE_URL: postgresql://agentgauge@db/agentgauge
      PGPASSWORD: ${POSTGRES_PASSWORD:?Choose a password and set POSTGRES_PASSWORD}
      AGENTGAUGE_PUBLIC_URL: ${AGENTGAUGE_PUBLIC_URL:-}
      AGENTGAUGE_SCHEDULER: ${AGENTGAUGE_SCHEDULER:-}
      FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-127.0.0.1}
    volumes:
      - files:/data
    depends_on:
      db:
        condition: service_healthy

  db:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: agentgauge
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a password and set POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "agentgauge"]
      interval: 5s
      retries: 12

  # Dask runs whatever it is sent, so none of its ports is published.
  scheduler:
    profiles: [dask]
    build: .
    restart: unless-stopped
    command: ["dask", "scheduler", "--no-dashboard"]
    healthcheck:
      test: ["CMD", "python", "-c", "import socket; socket.create_connection(('127.0.0.1', 8786), 5)"]
      interval: 5s
      retries: 12

  worker:
    profiles: [dask]
    build: .
    restart: unless-stopped
    command: ["dask", "worker", "tcp://scheduler:8786", "--no-dashboard"]
    healthcheck:
      disable: true
    depends_on:
      scheduler:
        condition: service_healthy

volumes:
  database:
  files:
