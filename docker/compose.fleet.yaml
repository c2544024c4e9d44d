# The demo on three nodes and a PostgreSQL, for games on this machine:
#   export CLOCKWORK_TOKEN=$(openssl rand -hex 16) PGPASSWORD=$(openssl rand -hex 16)
#   docker compose -f docker/compose.fleet.yaml up --build
name: clockwork-fleet

x-node: &node
  build:
    context: ..
    dockerfile: docker/Dockerfile
  entrypoint: ["clockwork", "serve", "--demo"]
  environment:
    CLOCKWORK_STORE: postgresql://clockwork@postgres/clockwork
    CLOCKWORK_TOKEN: ${CLOCKWORK_TOKEN:?set it to a secret}
    PGPASSWORD: ${PGPASSWORD:?set it to another secret}
  depends_on:
    postgres: { condition: service_healthy }
  # The image's own check asks port 7700, which only one of them has.
  healthcheck: { disable: true }
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 60s

services:
  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: clockwork
      POSTGRES_PASSWORD: ${PGPASSWORD:?set it to another secret}
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1"]
      interval: 2s
      retries: 30
    volumes:
      - store:/var/lib/postgresql/data
    restart: unless-stopped

  node0:
    <<: *node
    command: ["--listen", "0.0.0.0:7700", "--http", "0.0.0.0:7780", "--advertise", "127.0.0.1"]
    ports: ["127.0.0.1:7700:7700", "127.0.0.1:7780:7780"]

  node1:
    <<: *node
    command: ["--listen", "0.0.0.0:7701", "--http", "0.0.0.0:7781", "--advertise", "127.0.0.1"]
    ports: ["127.0.0.1:7701:7701", "127.0.0.1:7781:7781"]

  node2:
    <<: *node
    command: ["--listen", "0.0.0.0:7702", "--http", "0.0.0.0:7782", "--advertise", "127.0.0.1"]
    ports: ["127.0.0.1:7702:7702", "127.0.0.1:7782:7782"]

volumes:
  store:
