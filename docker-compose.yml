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

volumes:
  database:
  files:
