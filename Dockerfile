# docker build --target cpu -t unbinder .
# docker build --target cuda -t unbinder:cuda .

FROM python:3.11-slim-bookworm AS system
# Debian drops superseded versions from its mirrors, so a pinned one would soon break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends tesseract-ocr-eng \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 unbinder \
    && install -d -o unbinder -g unbinder -m 700 /workspace /home/unbinder/.cache

FROM system AS locked
ENV UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1 VIRTUAL_ENV=/opt/unbinder
RUN pip install --no-cache-dir uv==0.14.0 && uv venv /opt/unbinder
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN uv export --quiet --frozen --no-dev --extra tesseract --no-emit-project --no-hashes --no-annotate -o locked.txt

FROM locked AS cpu-packages
RUN sed -i -E '/^(nvidia-.*-cu12|triton)==/d' locked.txt \
    && uv pip install --no-deps --torch-backend cpu -r locked.txt
COPY . .
RUN uv pip install --no-deps .

# Torch's wheels bring CUDA 12 and cuDNN, and the NVIDIA Container Toolkit brings the driver.
FROM locked AS cuda-packages
RUN sed -i -E 's/^onnxruntime==[0-9.]+/onnxruntime-gpu==1.26.*/' locked.txt \
    && uv pip install --no-deps -r locked.txt
COPY . .
RUN uv pip install --no-deps .

FROM system AS service
ENV PATH=/opt/unbinder/bin:$PATH
USER 1000
WORKDIR /workspace
VOLUME ["/workspace", "/home/unbinder/.cache"]
EXPOSE 3000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:3000/readyz', timeout=10)"]
ENTRYPOINT ["unbinder"]
# This prints a sign-in link, unless UNBINDER_TOKEN is set.
CMD ["serve", "-w", "/workspace", "--host", "0.0.0.0"]

FROM service AS cuda
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
COPY --from=cuda-packages /opt/unbinder /opt/unbinder

FROM service AS cpu
COPY --from=cpu-packages /opt/unbinder /opt/unbinder
