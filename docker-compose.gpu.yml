# One GPU for Triton, and the `full` bundle:
# docker compose -f docker-compose.yml -f docker-compose.gpu.yml up -d --build

x-full: &full
  environment:
    NEWSIEVE_BUNDLE: ${NEWSIEVE_BUNDLE:-full}

services:
  triton:
    <<: *full
    build:
      args: { EXTRAS: "[torch]" }
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  # These need no torch: Triton has put the bundle together in their shared cache when they start.
  worker: *full
  learner: *full
  review: *full
