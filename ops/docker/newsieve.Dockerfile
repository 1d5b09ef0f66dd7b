# The worker and the other commands. The networks run in Triton, so there is no torch.
FROM python:3.12.11-slim-bookworm AS build
# For any dependency that has no wheel for this processor.
RUN apt-get update && apt-get install -y --no-install-recommends g++
COPY . /source
RUN python -m venv /opt/newsieve && /opt/newsieve/bin/pip install --no-cache-dir "/source[triton]"

FROM python:3.12.11-slim-bookworm
# A volume takes its owner from the folder that it is mounted on.
RUN apt-get update && apt-get install -y --no-install-recommends curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home newsieve \
    && install -d -o newsieve /home/newsieve/.cache /home/newsieve/.local/state
COPY --from=build /opt/newsieve /opt/newsieve
ENV PATH=/opt/newsieve/bin:$PATH
USER 10001
WORKDIR /home/newsieve
ENTRYPOINT ["newsieve"]
