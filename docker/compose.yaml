# ABACIST_API_KEY=… ABACIST_BASE_URL=http://…/v1 ABACIST_MODEL=… docker compose -f docker/compose.yaml up
services:
  abacist:
    image: ${ABACIST_SERVICE_IMAGE:-abacist}
    build:
      context: ..
      dockerfile: docker/Dockerfile
    ports:
      - "${ABACIST_PUBLISH:-127.0.0.1:8000}:8000"
    environment:
      ABACIST_API_KEY: ${ABACIST_API_KEY:?Set ABACIST_API_KEY to a long random string}
      ABACIST_BASE_URL: ${ABACIST_BASE_URL:-}
      ABACIST_MODEL: ${ABACIST_MODEL:-}
      ABACIST_MODEL_KEY: ${ABACIST_MODEL_KEY:-}
      ABACIST_ALLOWED_HOSTS: ${ABACIST_ALLOWED_HOSTS:-}
      ABACIST_ALLOWED_ORIGINS: ${ABACIST_ALLOWED_ORIGINS:-}
    read_only: true
    tmpfs:
      - /tmp:size=1536m,mode=1777
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 6g
    memswap_limit: 6g
    pids_limit: 2048
    stop_grace_period: 75s  # longer than --shutdown-wait
    restart: unless-stopped
