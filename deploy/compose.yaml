# docker compose -f deploy/compose.yaml up --build
name: tokserve

services:
  tokserve:
    build: ..
    image: tokserve
    environment:
      TOKSERVE_MODEL: ${TOKSERVE_MODEL:-google-bert/bert-base-uncased@86b5e0934494bd15c9632b12f734a8a67f723594}
      # With no value here, each is passed on only if it is set.
      TOKSERVE_API_KEY:
      HF_TOKEN:
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - cache:/var/cache/tokserve
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # The thread counts and the memory budget follow these two.
    cpus: 2
    mem_limit: 1g
    ulimits:
      nofile: 16384  # Above --max-connections.
    stop_grace_period: 30s  # Above --drain-timeout.
    restart: unless-stopped

volumes:
  cache:
