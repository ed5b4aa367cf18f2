# docker build -t somscope .                  for the CPU
# docker build -t somscope --target cuda .    for NVIDIA cards; run it with --gpus all

FROM python:3.11-slim AS build
COPY . /src
RUN pip wheel --no-cache-dir --no-deps --wheel-dir /wheel /src
RUN python -m venv /opt/somscope && /opt/somscope/bin/pip install --no-cache-dir /wheel/*.whl

FROM build AS build-cuda
# CuPy's own extra `ctk` brings the CUDA libraries, so the host needs only its driver.
RUN /opt/somscope/bin/pip install --no-cache-dir "$(ls /wheel/*.whl)[cuda12]" "cupy-cuda12x[ctk]"

FROM python:3.11-slim AS base
RUN useradd --create-home --uid 1000 somscope && install -d -o somscope -m 700 /data
# Compiled kernels are kept in the volume, so that only the first start compiles them.
ENV PATH=/opt/somscope/bin:$PATH \
    SOMSCOPE_HOST=0.0.0.0 SOMSCOPE_PORT=8000 SOMSCOPE_DATA_DIR=/data \
    NUMBA_CACHE_DIR=/data/cache/numba CUPY_CACHE_DIR=/data/cache/cupy
USER somscope
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import os, urllib.request as web; web.urlopen('http://127.0.0.1:%s/api/health' % os.environ['SOMSCOPE_PORT'], timeout=5)"]
ENTRYPOINT ["somscope"]
CMD ["serve", "--no-browser"]

FROM base AS cuda
COPY --from=build-cuda /opt/somscope /opt/somscope

FROM base AS cpu
COPY --from=build /opt/somscope /opt/somscope
