# NVIDIA's stock Triton, with newsieve installed for its Python back end.
FROM nvcr.io/nvidia/tritonserver:25.08-py3

# torch's kernel compiler needs gcc and Python's headers when it runs.
RUN apt-get update \
    && apt-get install -y --no-install-recommends curl g++ procps python3-dev python3-venv \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home newsieve \
    && install -d -o newsieve /home/newsieve/.cache

# "[torch]" for a GPU, or for the `full` bundle.
ARG EXTRAS=""
COPY . /source
# Some Triton releases corrupt tensors under numpy 2.
RUN python3 -m venv /opt/newsieve \
    && /opt/newsieve/bin/pip install --no-cache-dir "/source$EXTRAS" "numpy<2"

# The Python back end finds its environment through PATH.
ENV PATH=/opt/newsieve/bin:$PATH HOME=/home/newsieve TRITON_CACHE_DIR=/home/newsieve/.cache/kernels
USER 10001
CMD ["/source/ops/triton/watch.sh", "tritonserver", \
     "--model-repository=/source/triton_models", "--exit-timeout-secs=5"]
